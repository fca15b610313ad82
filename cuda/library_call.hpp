#pragma once

// A step of a plan that calls one of NVIDIA's libraries instead of launching a kernel.

#include <cuda_runtime_api.h>

#include "kernels/base/integers.h"

namespace lanesort::detail {

// What `instance::function` points at in such a step. The device must be current, and a failure throws.
struct library_call {
  void (*load)();  // loads the library's kernels, and runs none
  i64 (*scratch_bytes)(const void* arguments);
  void (*enqueue)(const void* arguments, void* const* buffers, cudaStream_t stream);
};

inline const library_call& as_library_call(const void* function) {
  return *static_cast<const library_call*>(function);
}

}  // namespace lanesort::detail
