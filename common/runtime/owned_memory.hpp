#pragma once

// The memory of an `array`. It remembers which queues have used it, so that a call can wait for another
// queue's conflicting use, and so that it is freed only after the last use on any queue.

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "common/runtime/timeline.hpp"

namespace lanesort::detail {

class owned_memory : public std::enable_shared_from_this<owned_memory> {
 public:
  // The caller holds the queue's lock.
  static std::shared_ptr<owned_memory> allocate(const std::shared_ptr<timeline>& home, i64 bytes);

  void* handle() const { return handle_; }

  // Held through a call whose scratch this is, so that two threads' launches cannot alternate.
  std::mutex as_scratch;

 private:
  friend class scoped_uses;

  // A queue's last ticks on this memory, or 0.
  struct user {
    std::shared_ptr<timeline> queue;
    u64 used = 0;
    u64 wrote = 0;
  };

  explicit owned_memory(const std::shared_ptr<timeline>& home);
  static void retire(owned_memory* memory) noexcept;
  bool try_release();
  user& entry_of(const std::shared_ptr<timeline>& queue);
  void begin_use(const std::shared_ptr<timeline>& queue, bool writes);
  void end_use(const std::shared_ptr<timeline>& queue, bool writes, u64 tick);

  std::shared_ptr<timeline> home_;
  u64 capture_;  // the graph that allocates it, or 0
  void* handle_ = nullptr;
  std::mutex mutex_;
  std::vector<user> users_;
};

struct memory_use {
  owned_memory* memory;
  bool writes;
};

// Surrounds the work that a call enqueues, under the queue's lock. Two uses conflict unless both only read.
class scoped_uses {
 public:
  scoped_uses(const std::shared_ptr<timeline>& queue, std::span<const memory_use> uses);
  scoped_uses(const scoped_uses&) = delete;
  scoped_uses& operator=(const scoped_uses&) = delete;
  ~scoped_uses();

 private:
  const std::shared_ptr<timeline>& queue_;
  std::span<const memory_use> uses_;
  u64 capture_;
};

// Holds a reference that cannot be dropped now, because the driver must not be called: in a callback of the
// driver's, or during a graph capture. `release_postponed` drops all those.
void postpone_release(std::shared_ptr<owned_memory> memory);
void release_postponed();

}  // namespace lanesort::detail
