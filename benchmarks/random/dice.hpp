#pragma once

// Random draws. The standard fixes its engines but not its distributions, which would differ between builds.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <random>

namespace lanesort::bench {

class dice {
 public:
  explicit dice(std::seed_seq&& seeds) : engine_(seeds) {}

  double fraction() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
  bool chance(double probability) { return fraction() < probability; }

  // Both bounds are included.
  std::int64_t uniform(std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(most - least + 1));
  }

  std::int64_t log_uniform(std::int64_t least, std::int64_t most) {
    const auto low = static_cast<double>(least), high = static_cast<double>(most + 1);
    return std::clamp(static_cast<std::int64_t>(low * std::pow(high / low, fraction())), least, most);
  }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[uniform(0, std::ssize(choices) - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace lanesort::bench
