#pragma once

// This file uses no Python, so it also serves threads that never hold the GIL.

#include <lanesort/queue.hpp>

#include <functional>
#include <memory>
#include <mutex>
#include <utility>

namespace lanesort::python {

// A queue on which each call may bring its own scratch. `set_scratch` holds for every call on a queue, so one
// lock spans setting the scratch, making the call and taking the scratch back. Nothing else may use the queue
// for a call that needs scratch. A `Call` takes the queue, and must not wait for the GIL.
class shared_queue {
 public:
  explicit shared_queue(queue q) : queue_(std::move(q)) {}

  template <class Call>
  auto run_with_pool(const Call& call) const {
    const std::lock_guard lock(mutex_);
    return call(queue_);
  }

  // Makes the call if it needs no scratch. Otherwise it launches nothing, and returns the bytes it needs.
  template <class Call>
  std::size_t run_or_measure(const Call& call) const {
    const std::lock_guard lock(mutex_);
    const std::size_t bytes = prepare(queue_, std::cref(call));
    if (bytes == 0) call(queue_);
    return bytes;
  }

  template <class Call>
  void run_with_scratch(const view<std::byte>& scratch, const Call& call) const {
    const std::lock_guard lock(mutex_);
    queue_.set_scratch(scratch);
    const auto take_back = [](const queue* used) { used->set_scratch({}); };
    const std::unique_ptr<const queue, decltype(take_back)> taken_back(&queue_, take_back);
    call(queue_);
  }

 private:
  queue queue_;
  mutable std::mutex mutex_;
};

}  // namespace lanesort::python
