#pragma once

// Seeded data of any type. It is the same with every standard library and any number of threads.

#include <array>

#include "tests/support/host_array.hpp"

namespace lanesort::test {

// The finaliser of SplitMix64: a bijection whose bits look independent.
constexpr u64 scramble(u64 x) {
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
  x = (x ^ x >> 27) * 0x94D049BB133111EB;
  return x ^ x >> 31;
}

class random_source {
 public:
  explicit random_source(u64 seed) : state_(scramble(seed)) {}

  u64 bits() { return scramble(state_ += 0x9E3779B97F4A7C15); }
  double fraction() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  bool one_in(u64 count) { return bits() % count == 0; }

  // Both ends included.
  i64 between(i64 low, i64 high) { return low + static_cast<i64>(bits() % static_cast<u64>(high - low + 1)); }

  template <class Choices>
  auto among(const Choices& choices) {
    return choices[bits() % choices.size()];
  }

 private:
  u64 state_;
};

enum class distribution {
  uniform,  // every integer alike; floats in [-1000, 1000)
  special,  // any bits, and many of the type's extremes: zeros, infinities, NaNs, denormals, true bytes
  sorted,   // this one and those below are the hard distributions
  reversed,
  all_equal,
  sixteen_values,
  zipf,
  log_normal,
  mostly_zeros,
  mostly_lowest,  // -inf, or the least integer
  shared_top_bits,
  periodic,
};

inline constexpr std::array all_distributions{
    distribution::uniform,       distribution::special,         distribution::sorted,
    distribution::reversed,      distribution::all_equal,       distribution::sixteen_values,
    distribution::zipf,          distribution::log_normal,      distribution::mostly_zeros,
    distribution::mostly_lowest, distribution::shared_top_bits, distribution::periodic};

std::ostream& operator<<(std::ostream& out, distribution kind);

// Opaque types get random bytes, whatever the distribution.
host_array make_data(dtype type, const dims& shape, distribution kind, u64 seed);

// A shape of this rank with no empty axis and at most `max_count` elements.
dims random_shape(random_source& random, int rank, i64 max_count);

}  // namespace lanesort::test
