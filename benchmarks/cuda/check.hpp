#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

namespace lanesort::bench {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

}  // namespace lanesort::bench
