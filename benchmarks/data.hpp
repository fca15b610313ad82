#pragma once

// The distributions by name, and how the device makes an array of one.

#include <string>
#include <vector>

#include "benchmarks/rig.hpp"

namespace lanesort::bench {

// A dense array to fill.
struct data_request {
  dtype type;
  i64 size;
  i64 lane_length;
  i64 lane_stride;
  i64 operand;  // each operand of a case gets other keys
  i64 seed;     // other than 0, it also varies the parameters of the ordinary distributions
};

// One launch of a kernel of kernels/. Its buffers are the array and, unless it is empty, the table.
struct fill_step {
  std::string kernel;
  i64 count;
  job_numbers numbers;
  std::vector<i64> table = {};
};

// PyTorch's process follows the same steps, and so gets the same bits.
using recipe = std::vector<fill_step>;

recipe recipe_of(const std::string& distribution, const data_request& wanted);

// Replaces "hard", "ordinary" and "constructed" by their members. An unknown name is std::invalid_argument.
std::vector<std::string> expand_distributions(const std::vector<std::string>& words);

bool is_constructed(const std::string& distribution);

}  // namespace lanesort::bench
