#pragma once

// A queue's work as other queues see it. Calls are numbered by ticks, which cost no call to the driver. An
// event is made only when another queue has to wait, and then covers everything enqueued up to that moment.

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "common/runtime/backend.hpp"

namespace lanesort::detail {

// A timeline outlives its queue while memory that the queue used is alive.
class timeline {
 public:
  explicit timeline(std::unique_ptr<backend_queue> backend) : backend_(std::move(backend)) {}
  timeline(const timeline&) = delete;
  timeline& operator=(const timeline&) = delete;
  ~timeline();

  backend_queue& backend() const { return *backend_; }

  // These four need the queue's lock. `advance` returns a tick, never 0, for all that is enqueued so far.
  u64 advance(bool is_captured) noexcept {
    if (!is_captured) last_run_ = enqueued_ + 1;
    return ++enqueued_;
  }
  void note_finished() noexcept { finished_ = enqueued_.load(); }
  void wait_for(const std::shared_ptr<timeline>& other, u64 tick);
  // Marks the end of the queue's work. A borrowed stream is not used again, so its owner may destroy it.
  void close() noexcept;

  // Whether the host has seen the work up to a tick end.
  bool has_finished(u64 tick) const noexcept { return tick <= finished_; }
  bool is_closed() const noexcept { return closed_; }
  u64 capture();
  marker mark();

  // Frees memory after this queue's work and the markers. This queue does not wait for the markers, unless it
  // is capturing the graph that allocated the memory.
  void release(void* handle, std::vector<marker> others);

 private:
  std::unique_ptr<backend_queue> backend_;
  std::atomic<u64> enqueued_ = 0;
  std::atomic<u64> last_run_ = 0;  // the last tick of work that runs, and was not only captured in a graph
  std::atomic<u64> finished_ = 0;
  std::map<std::weak_ptr<timeline>, u64, std::owner_less<>> awaited_;  // the last tick of each other queue

  std::mutex closing_;  // held while a thread without the queue's lock uses the stream
  std::atomic<bool> closed_ = false;
  marker end_;
};

}  // namespace lanesort::detail
