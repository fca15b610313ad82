#pragma once

// What a backend provides: memory, transfers and launches. It knows no operation.

#include <lanesort/device.hpp>

#include <memory>
#include <vector>

#include "common/plan.hpp"

namespace lanesort::detail {

// The caller holds the queue's lock, except for `release`.
class backend_queue {
 public:
  backend_queue() = default;
  backend_queue(const backend_queue&) = delete;
  backend_queue& operator=(const backend_queue&) = delete;
  virtual ~backend_queue() = default;

  virtual const lanesort::device& device() const = 0;
  virtual device_profile profile() const = 0;
  virtual const void* context() const = 0;  // as in `memory`

  // These four take effect in the queue's order and do not wait. A call's scratch buffers count from slot 0.
  virtual void* allocate(i64 bytes) = 0;
  virtual void release(void* handle) noexcept = 0;
  virtual void* take_scratch(int slot, i64 bytes) = 0;
  virtual void return_scratch(void* handle) noexcept = 0;
  virtual void trim_pool() = 0;

  // These three wait.
  virtual void write(const region& destination, const void* source, i64 bytes) = 0;
  virtual void read(const region& source, void* destination, i64 bytes) = 0;
  virtual void finish() = 0;

  // For a backend that compiles kernels at run time, and gains from doing several at once.
  virtual bool is_compiled(const kernel_variant& /*variant*/) const { return true; }
  virtual void compile(std::span<const kernel_variant> /*variants*/) {}

  // Makes a kernel ready to launch, and returns the most threads that a block of it may have.
  virtual u32 load(const kernel_variant& variant) = 0;
  virtual void enqueue(const launch& work) = 0;
};

// Defined by the backends that are built.
std::vector<device> cuda_devices();
std::vector<device> opencl_devices();
std::unique_ptr<backend_queue> open_cuda_queue(int index);
std::unique_ptr<backend_queue> open_opencl_queue(int index);

}  // namespace lanesort::detail
