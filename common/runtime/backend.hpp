#pragma once

// What a backend provides: memory, transfers and launches. It knows no operation.

#include <lanesort/device.hpp>

#include <memory>
#include <vector>

#include "common/runtime/plan.hpp"

namespace lanesort::detail {

// A point in a queue's order that other queues can wait for: a backend's event.
using marker = std::shared_ptr<void>;

// The caller holds the queue's lock, except to free memory: `release`, `release_after`, `capture`, `mark` and
// `wait_for` may come from any thread.
class backend_queue {
 public:
  backend_queue() = default;
  backend_queue(const backend_queue&) = delete;
  backend_queue& operator=(const backend_queue&) = delete;
  virtual ~backend_queue() = default;

  virtual const lanesort::device& device() const = 0;
  virtual device_profile profile() const = 0;
  virtual const void* context() const = 0;  // what `memory::context` of its operands must be

  // Whether kernels can access borrowed memory whose context is unknown.
  virtual bool can_reach(const region& /*place*/) { return true; }

  // These five take effect in the queue's order and do not wait. A call's scratch buffers count from slot 0.
  virtual void* allocate(i64 bytes) = 0;
  virtual void release(void* handle) noexcept = 0;
  virtual void* take_scratch(int slot, i64 bytes) = 0;
  virtual void return_scratch(void* handle) noexcept = 0;
  virtual void trim_pool() = 0;

  // Waits, unless the queue is capturing, until `trim_pool` can give back all that has been released so far.
  virtual void finish_releases() {}

  // Marks the end of all that is enqueued so far.
  virtual marker mark() = 0;
  // Puts later work behind another queue's marker. False if that holds only within a graph, or not at all
  // because the marker lies in a graph that this queue is not capturing.
  virtual bool wait_for(const marker& point) = 0;
  // Frees memory once all the markers are reached. It does not use the queue, so it may follow `close`.
  virtual void release_after(void* handle, std::span<const marker> points) noexcept = 0;
  // Frees what only further calls would need, such as pooled scratch. The queue takes no call after this.
  virtual void close() noexcept {}

  // Names the graph that the queue's work goes into instead of running, or is 0.
  virtual u64 capture() { return 0; }
  // Makes that graph hold the memory for as long as it can be launched.
  virtual void keep_for_graph(const std::shared_ptr<owned_memory>& /*memory*/) {}

  // `write` waits until it has read its source, and `read` and `finish` for all of the queue's work.
  virtual void write(const region& destination, const void* source, i64 bytes) = 0;
  virtual void read(const region& source, void* destination, i64 bytes) = 0;
  virtual void finish() = 0;

  // For a backend that compiles kernels at run time, and gains from doing several at once.
  virtual bool is_compiled(const kernel_variant& /*variant*/) const { return true; }
  virtual void compile(std::span<const kernel_variant> /*variants*/) {}

  // Makes a kernel ready to launch, and returns the most threads that a block of it may have.
  virtual u32 load(const kernel_variant& variant) = 0;
  virtual void enqueue(const launch& work) = 0;

  // As `plan::library_scratch`, for a backend that has such calls.
  virtual i64 library_scratch(const kernel_variant& /*variant*/, const void* /*arguments*/) { return 0; }
};

// Defined by the backends that are built.
std::vector<device> cuda_devices();
std::vector<device> opencl_devices();
std::unique_ptr<backend_queue> open_cuda_queue(int index);
std::unique_ptr<backend_queue> open_opencl_queue(int index);

}  // namespace lanesort::detail
