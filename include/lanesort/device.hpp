#pragma once

#include <lanesort/detail/export.hpp>
#include <lanesort/detail/memory.hpp>

#include <string>
#include <utility>
#include <vector>

namespace lanesort {

/// Names one device of one backend. It holds no driver resource.
class device {
 public:
  device(lanesort::backend backend, int index, std::string name, bool is_gpu)
      : name_(std::move(name)), index_(index), backend_(backend), is_gpu_(is_gpu) {}

  /// Such as "cuda:0" or "opencl:1".
  std::string id() const {
    return (backend_ == lanesort::backend::cuda ? "cuda:" : "opencl:") + std::to_string(index_);
  }
  const std::string& name() const noexcept { return name_; }
  bool is_gpu() const noexcept { return is_gpu_; }
  lanesort::backend backend() const noexcept { return backend_; }
  int index() const noexcept { return index_; }

 private:
  std::string name_;
  int index_;
  lanesort::backend backend_;
  bool is_gpu_;
};

/// Every device of every backend that was built and has a driver, CUDA's first. CUDA leaves out a GPU that is
/// older than every architecture of the build.
LANESORT_API std::vector<device> devices();

/// The device whose `id()` this is.
LANESORT_API device find_device(const std::string& id);

/// The device that `LANESORT_DEVICE` names; else the first of CUDA, an OpenCL GPU and an OpenCL CPU.
LANESORT_API device default_device();

}  // namespace lanesort
