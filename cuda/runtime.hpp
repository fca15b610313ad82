#pragma once

// Small guards around the CUDA runtime.

#include <cuda_runtime_api.h>

#include "common/failure.hpp"
#include "cuda/context.hpp"

namespace lanesort::detail {

inline void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // The application's next check must not find our error.
  fail(status == cudaErrorMemoryAllocation ? errc::out_of_memory : errc::device_failure, "CUDA could not ",
       action, ": ", cudaGetErrorString(status));
}

// For a destructor. Even destroying a handle would make a context on GPU 0, on a thread that has none.
template <class Destroy>
void destroy_on(int device, const Destroy& destroy) noexcept {
  try {
    const current_device current(device);
    destroy();
  } catch (const error&) {  // The driver is shutting down, and frees everything itself.
  }
}

// Allows this thread the set-up calls that would otherwise invalidate a graph capture in progress.
class relaxed_capture {
 public:
  relaxed_capture() { check(cudaThreadExchangeStreamCaptureMode(&mode_), "relax the capture mode"); }
  ~relaxed_capture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  relaxed_capture(const relaxed_capture&) = delete;
  relaxed_capture& operator=(const relaxed_capture&) = delete;

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace lanesort::detail
