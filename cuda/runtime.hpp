#pragma once

// Small guards around the CUDA runtime.

#include <cuda_runtime_api.h>

#include "common/failure.hpp"

namespace lanesort::detail {

inline void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // The application's next check must not find our error.
  fail(status == cudaErrorMemoryAllocation ? errc::out_of_memory : errc::device_failure, "CUDA could not ",
       action, ": ", cudaGetErrorString(status));
}

// Makes a device current and puts the application's back.
class current_device {
 public:
  explicit current_device(int device) : device_(device) {
    check(cudaGetDevice(&previous_), "name the current device");
    if (previous_ != device_) check(cudaSetDevice(device_), "select the device");
  }
  ~current_device() {
    if (previous_ != device_) cudaSetDevice(previous_);
  }
  current_device(const current_device&) = delete;
  current_device& operator=(const current_device&) = delete;

 private:
  int device_;
  int previous_ = 0;
};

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
