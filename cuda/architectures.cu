#include <algorithm>

#include "cuda/device.hpp"

namespace lanesort::detail {

// Only nvcc knows the list, in which sm_75 is 750.
int oldest_architecture() { return std::min({__CUDA_ARCH_LIST__}) / 10; }

}  // namespace lanesort::detail
