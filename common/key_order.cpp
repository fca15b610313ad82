#include "common/key_order.hpp"

#include "common/failure.hpp"

namespace lanesort::detail {
namespace {

u64 low_ones(int count) { return count == 64 ? ~u64{0} : (u64{1} << count) - 1; }

int mantissa_bits(dtype type) {
  switch (type) {
    case dtype::float16: return 10;
    case dtype::bfloat16: return 7;
    case dtype::float32: return 23;
    default: return 52;
  }
}

}  // namespace

u64 last_key(dtype type, bool descending) {
  const u64 ones = low_ones(8 * size_of(type));
  const u64 sign = ones / 2 + 1;
  if (is_float(type)) return (descending ? ones : ones - sign) - low_ones(mantissa_bits(type));
  if (is_signed_integer(type)) return descending ? sign : sign - 1;
  return descending ? 0 : type == dtype::boolean ? 1 : ones;
}

key_order make_key_order(dtype type, bool descending, nan_order nans, ties rule, const bit_range& bits) {
  require(nans >= nan_order::largest && nans <= nan_order::total, "the NaN order ", static_cast<int>(nans),
          " is unknown");
  const int width = 8 * size_of(type);
  const u64 ones = low_ones(width);
  const u64 sign = ones / 2 + 1;
  key_order order{descending ? ones : 0, ones, ones, 0, ORDER_INTEGERS, 0};

  if (!bits.whole()) {
    require(is_unsigned_integer(type), "a bit range needs unsigned keys, but these are ", type);
    require(bits.begin() >= 0 && bits.begin() <= bits.end() && bits.end() <= width, "bits [", bits.begin(),
            ", ", bits.end(), ") are no range within the ", width, " bits of ", type);
    order.mask = low_ones(bits.end()) & ~low_ones(bits.begin());
  }
  if (is_signed_integer(type)) order.flip ^= sign;
  if (type == dtype::boolean && rule == ties::by_position) order.limit = 1;
  if (!is_float(type)) return order;

  order.kind = ORDER_FLOAT_BITS;
  if (nans == nan_order::total) return order;
  const u64 nans_of_one_sign = low_ones(mantissa_bits(type));
  order.limit = ones - nans_of_one_sign;
  if (rule == ties::by_bits) {
    order.nan_word = descending && nans == nan_order::last ? 2 * nans_of_one_sign : 0;
  } else {
    const u64 past_infinity = order.limit - sign + 1;
    order.kind = ORDER_FLOAT_VALUES;
    order.nan_word = descending && nans == nan_order::largest ? sign - past_infinity : sign + past_infinity;
  }
  return order;
}

}  // namespace lanesort::detail
