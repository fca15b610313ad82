#pragma once

// This file uses no Python, so it also serves threads that never hold the GIL.

#include <lanesort/error.hpp>
#include <lanesort/queue.hpp>

#include <functional>
#include <limits>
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
    if (std::exchange(bars_pool_, false)) queue_.limit_pool(std::numeric_limits<std::size_t>::max());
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

  // The same, but sooner if the call needs no scratch, and much later if it does. A `Call` of several steps
  // may then have launched the first ones.
  template <class Call>
  std::size_t try_or_measure(const Call& call) const {
    try {
      const std::lock_guard lock(mutex_);
      if (!std::exchange(bars_pool_, true)) queue_.limit_pool(0);
      call(queue_);
      return 0;
    } catch (const error& failure) {
      if (failure.code() != errc::out_of_memory) throw;
    }
    return run_or_measure(call);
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
  mutable bool bars_pool_ = false;
};

}  // namespace lanesort::python
