#pragma once

#include <lanesort/queue.hpp>

#include <limits>
#include <memory>
#include <mutex>

#include "common/fork.hpp"
#include "common/timeline.hpp"

namespace lanesort::detail {

// What the copies of a queue and the arrays made on it share.
struct queue_state {
  explicit queue_state(std::unique_ptr<backend_queue> opened);
  queue_state(const queue_state&) = delete;
  queue_state& operator=(const queue_state&) = delete;
  ~queue_state();

  // Held for the whole of a call.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> lock() {
    enter_driver();
    return std::unique_lock(mutex);
  }

  // Waits for the device. It needs the lock.
  void finish();

  std::shared_ptr<timeline> order;
  backend_queue* backend;  // the timeline's
  std::recursive_mutex mutex;
  device_profile profile;  // what planners see; a test may put another row or lower limits here
  any_view caller_scratch;
  std::size_t pool_limit = std::numeric_limits<std::size_t>::max();
};

struct queue_access {
  static queue make(std::unique_ptr<backend_queue> backend) {
    return queue(std::make_shared<queue_state>(std::move(backend)));
  }
  static queue_state& state(const queue& q) { return *q.state_; }
  static const std::shared_ptr<queue_state>& shared_state(const queue& q) { return q.state_; }

  // Null unless the queue is the one that `prepare` hands out.
  static std::size_t* prepared_scratch(const queue& q) { return q.prepared_scratch_.get(); }
  static queue dry(queue q) {
    q.prepared_scratch_ = std::make_shared<std::size_t>(0);
    return q;
  }
};

}  // namespace lanesort::detail
