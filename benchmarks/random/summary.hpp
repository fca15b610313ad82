#pragma once

// What a run of random cases comes to on one device.

#include "benchmarks/trial.hpp"

namespace lanesort::bench {

struct outcome {
  std::string family_name;
  std::string flags;
  std::optional<measurement> result;  // nothing if the case failed
};

// Prints each family's geometric mean and worst speed-up over the fastest peer, the ten worst cases, and all
// that were wrong or failed. Those last count toward no figure.
void print_summary(const std::vector<outcome>& outcomes, bool with_targets);

}  // namespace lanesort::bench
