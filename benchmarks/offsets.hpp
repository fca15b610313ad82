#pragma once

// Segments for the cases that need them. Settings: shortest (1) and longest (2000) bound the segments'
// lengths, which are uniform; with zipf=S a length k has a probability of about 1 / k^S instead.

#include <vector>

#include "benchmarks/trial.hpp"

namespace lanesort::bench {

// They cover axis 0 of the problem's shape, and are the same in every run.
std::vector<int> draw_offsets(const trial& t);

}  // namespace lanesort::bench
