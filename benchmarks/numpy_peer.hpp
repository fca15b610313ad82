#pragma once

// NumPy, in one child process that runs numpy_peer.py. It is sent a copy of each input.

#include <lanesort/lanesort.hpp>

#include <vector>

#include "benchmarks/python_child.hpp"

namespace lanesort::bench {

struct numpy_request {
  int runs;
  double patience;  // in seconds
  std::vector<any_view> inputs;
  std::string code;
};

std::optional<double> time_in_numpy(const python_child& numpy, const queue& q, const numpy_request& request);

}  // namespace lanesort::bench
