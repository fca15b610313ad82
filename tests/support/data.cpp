#include "tests/support/data.hpp"

#include <cmath>
#include <numbers>

namespace lanesort::test {
namespace {

// Makes the bits of keys of one type. Bits above the type's width are dropped when they are stored.
class key_maker {
 public:
  key_maker(dtype type, i64 count, u64 seed)
      : type_(type),
        width_(8 * size_of(type)),
        sign_(u64{1} << (width_ - 1)),
        count_(static_cast<double>(count)),
        seed_(scramble(seed + 1)) {}

  u64 make(distribution kind, i64 index) const {
    const auto position = static_cast<u64>(index);
    random_source random(seed_ + position);
    switch (kind) {
      case distribution::uniform: return rising(random.bits());
      case distribution::special: return random.one_in(2) ? extreme(random) : random.bits();
      case distribution::sorted: return rising(ramp(index));
      case distribution::reversed: return rising(~ramp(index));
      case distribution::all_equal: return numbered(0);
      case distribution::sixteen_values: return numbered(random.bits() % 16);
      case distribution::zipf: return numbered(static_cast<u64>(std::pow(count_, random.fraction())));
      case distribution::log_normal: return log_normal(random);
      case distribution::mostly_zeros: return random.one_in(10) ? rising(random.bits()) : 0;
      case distribution::mostly_lowest: return random.one_in(10) ? rising(random.bits()) : lowest();
      case distribution::shared_top_bits: {
        const u64 low = (u64{1} << (width_ - std::min(20, width_ * 5 / 8))) - 1;
        return (numbered(0) & ~low) | (random.bits() & low);
      }
      case distribution::periodic: break;
    }
    return numbered(position % 1024);
  }

 private:
  // A key that rises with `rank`, over the type's range.
  u64 rising(u64 rank) const {
    if (is_float(type_)) return bits_of(type_, static_cast<double>(rank >> 11) * 0x1p-53 * 2000 - 1000);
    if (type_ == dtype::boolean) return rank >> 63;
    return rank >> (64 - width_) ^ lowest();
  }

  u64 ramp(i64 index) const { return static_cast<u64>(static_cast<double>(index) / count_ * 0x1p64); }
  u64 numbered(u64 number) const { return rising(scramble(number - seed_)); }
  u64 infinity() const { return bits_of(type_, INFINITY); }

  u64 lowest() const {
    if (is_float(type_)) return sign_ | infinity();
    return is_signed_integer(type_) ? sign_ : 0;
  }

  u64 extreme(random_source& random) const {
    const u64 top = is_float(type_) ? infinity() : sign_ - 2;
    const u64 nan = top | (random.bits() & (sign_ - 1));
    const u64 magnitude = random.among(std::array<u64, 8>{0, 0, 1, top - 1, top, top + 1, nan, sign_ - 1});
    return random.one_in(2) ? magnitude : sign_ | magnitude;
  }

  u64 log_normal(random_source& random) const {
    const double radius = std::sqrt(-2 * std::log(1 - random.fraction()));
    const double value = std::exp(2 * radius * std::cos(2 * std::numbers::pi * random.fraction()));
    if (is_float(type_)) return bits_of(type_, value);
    return static_cast<u64>(std::min(std::ldexp(value, width_ / 4), static_cast<double>(sign_) / 2));
  }

  dtype type_;
  int width_;
  u64 sign_;
  double count_;
  u64 seed_;
};

}  // namespace

std::ostream& operator<<(std::ostream& out, distribution kind) {
  constexpr std::array names{"uniform",         "special", "sorted",     "reversed",     "all_equal",
                             "sixteen_values",  "zipf",    "log_normal", "mostly_zeros", "mostly_lowest",
                             "shared_top_bits", "periodic"};
  return out << names.at(static_cast<std::size_t>(kind));
}

host_array make_data(dtype type, const dims& shape, distribution kind, u64 seed) {
  host_array result(type, shape);
  if (!is_key(type)) {
    random_source random(seed);
    for (std::byte* at = result.data(); at != result.data(result.size()); ++at) {
      *at = static_cast<std::byte>(random.bits());
    }
    return result;
  }
  const key_maker keys(type, result.size(), seed);
  // A true may be any byte but 0.
  const u64 valid = type == dtype::boolean && kind != distribution::special ? 1 : ~u64{0};
  in_parallel(result.size(), [&](i64 begin, i64 end) {
    for (i64 i = begin; i < end; ++i) result.set_bits(i, keys.make(kind, i) & valid);
  });
  return result;
}

dims random_shape(random_source& random, int rank, i64 max_count) {
  std::vector<i64> extents(static_cast<std::size_t>(rank), 1);
  for (std::size_t i = 0; i < extents.size(); ++i) {
    // The last extent drawn takes most of what is left, so that large shapes are common.
    const double share = i + 1 == extents.size() ? 1 - random.fraction() / 4 : random.fraction();
    extents[i] = static_cast<i64>(std::pow(static_cast<double>(max_count), share));
    max_count /= extents[i];
    std::swap(extents[i], extents[random.bits() % (i + 1)]);
  }
  return extents;
}

}  // namespace lanesort::test
