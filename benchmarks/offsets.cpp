#include "benchmarks/offsets.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <random>

namespace lanesort::bench {

std::vector<int> draw_offsets(const trial& t) {
  const auto low = static_cast<double>(t.setting("shortest", 1));
  const auto high = static_cast<double>(t.setting("longest", 2000)) + 1;
  const auto power = static_cast<double>(1 - t.setting("zipf", 0));
  if (t.task.shape.empty() || t.task.shape[0] > INT_MAX || low < 1 || high <= low) {
    throw std::invalid_argument("segments need under 2^31 rows, and 1 <= shortest <= longest");
  }
  std::mt19937_64 random(1);  // NOLINT(cert-msc51-cpp): every run gets the same segments
  std::vector<int> offsets{0};
  while (offsets.back() < t.task.shape[0]) {
    const double fraction = static_cast<double>(random() >> 11) * 0x1p-53;
    const double length =
        power == 0 ? low * std::pow(high / low, fraction)
                   : std::pow(std::lerp(std::pow(low, power), std::pow(high, power), fraction), 1 / power);
    offsets.push_back(static_cast<int>(std::min(offsets.back() + static_cast<i64>(length), t.task.shape[0])));
  }
  return offsets;
}

}  // namespace lanesort::bench
