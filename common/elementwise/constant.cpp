#include "common/elementwise/constant.hpp"

#include <bit>
#include <cmath>
#include <iomanip>
#include <limits>

#include "common/elementwise/copy.hpp"
#include "common/elementwise/lengths.hpp"
#include "common/failure.hpp"

namespace lanesort::detail {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "a scalar must hold every 64-bit integer");

// Of the two floats around the number, the one whose last bit is set. It rounds to the same 16-bit float as
// the number does, which the nearest float may not.
float rounded_to_odd(long double value) {
  const auto nearest = static_cast<float>(value);
  if (!std::isfinite(nearest) || nearest == value || std::bit_cast<u32>(nearest) % 2 != 0) return nearest;
  return std::nexttoward(nearest, value);
}

u64 float_bits(long double value, dtype type) {
  if (type == dtype::float16) return half(rounded_to_odd(value)).bits;
  if (type == dtype::bfloat16) return bfloat16(rounded_to_odd(value)).bits;
  if (type == dtype::float32) return std::bit_cast<u32>(static_cast<float>(value));
  return std::bit_cast<u64>(static_cast<double>(value));
}

}  // namespace

constant checked_constant(const char* name, const scalar& number, dtype type) {
  require(is_key(type), name, " is a number, which cannot become ", type);
  const long double value = number.value();
  if (is_float(type)) return {type, float_bits(value, type)};
  const int digits = type == dtype::boolean ? 1 : 8 * size_of(type) - is_signed_integer(type);
  const long double end = std::ldexp(1.0L, digits), least = is_signed_integer(type) ? -end : 0;
  const bool is_whole = value == std::trunc(value);
  require(is_whole && value >= least && value < end, name, " is ", std::setprecision(is_whole ? 20 : 16),
          value, ", which ", type, " cannot hold");
  return {type, value < 0 ? static_cast<u64>(static_cast<i64>(value)) : static_cast<u64>(value)};
}

// The kernel that clamps lengths stores any number below 2^63 as a 64-bit word. So an 8-byte element is
// stored as two halves, which a copy joins. The launches depend on the type alone, so that `prepare` holds
// for any number.
any_view plan_constant(plan& out, const constant& number, const dims& shape) {
  const any_view words = out.scratch_view(dtype::uint64, {3});
  const auto store = [&](i64 word, u64 half) {
    plan_clamp(out, {.operand = {.number = static_cast<u32>(half)}}, 1, std::numeric_limits<u32>::max(),
               region_of(words.slice(0, word, word + 1)));
  };
  if (size_of(number.type) < 8) {
    store(0, number.bits);
  } else {
    store(1, number.bits);
    store(2, number.bits >> 32);
    const any_view joined = low_parts(words, dtype::uint32).as_strided({2}, {1});
    plan_copy(out, low_parts(words.slice(0, 1, 3), dtype::uint32), joined);
  }
  return low_parts(words, number.type).as_strided({}, {}).broadcast_to(shape);
}

}  // namespace lanesort::detail
