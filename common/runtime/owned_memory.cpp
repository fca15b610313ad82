#include "common/runtime/owned_memory.hpp"

#include <algorithm>

#include "common/runtime/fork.hpp"

namespace lanesort::detail {
namespace {

struct postponed_list {
  std::mutex mutex;
  std::vector<std::shared_ptr<owned_memory>> memories;
};

// Never destroyed, because an application's static arrays may outlive any static of ours.
postponed_list& postponed() {
  static auto& list = *new postponed_list;
  return list;
}

}  // namespace

void postpone_release(std::shared_ptr<owned_memory> memory) {
  const std::lock_guard lock(postponed().mutex);
  postponed().memories.push_back(std::move(memory));
}

void release_postponed() {
  std::vector<std::shared_ptr<owned_memory>> dropped;  // freed once unlocked, as some may be postponed again
  const std::lock_guard lock(postponed().mutex);
  dropped.swap(postponed().memories);
}

owned_memory::owned_memory(const std::shared_ptr<timeline>& home)
    : home_(home), capture_(home->backend().capture()) {}

// An allocation takes effect in its queue's order, so it counts as a write.
std::shared_ptr<owned_memory> owned_memory::allocate(const std::shared_ptr<timeline>& home, i64 bytes) {
  release_postponed();
  std::shared_ptr<owned_memory> made(new owned_memory(home), retire);
  made->handle_ = home->backend().allocate(bytes);
  made->end_use(home, true, home->advance(made->capture_ != 0));
  return made;
}

void owned_memory::retire(owned_memory* memory) noexcept {
  if (in_forked_child()) return;
  try {
    if (!memory->try_release()) return postpone_release({memory, retire});
  } catch (const error&) {  // The driver has failed or is shutting down, and frees everything itself.
  }
  delete memory;
}

// False if a queue that is needed is capturing a graph. Such a queue can free only memory that its graph
// allocated, and cannot mark the work that it had before the capture.
bool owned_memory::try_release() {
  if (handle_ == nullptr) return true;
  const auto is_blocked = [&](timeline& queue) {
    const u64 capture = queue.capture();
    return capture != 0 && capture != capture_;
  };
  if (is_blocked(*home_)) return false;
  std::vector<marker> others;
  for (const user& each : users_) {
    if (each.queue == home_ || each.queue->has_finished(each.used)) continue;
    if (is_blocked(*each.queue)) return false;
    if (marker point = each.queue->mark()) others.push_back(std::move(point));
  }
  home_->release(handle_, std::move(others));
  return true;
}

owned_memory::user& owned_memory::entry_of(const std::shared_ptr<timeline>& queue) {
  const auto found = std::ranges::find(users_, queue, &user::queue);
  return found != users_.end() ? *found : users_.emplace_back(user{queue});
}

void owned_memory::begin_use(const std::shared_ptr<timeline>& queue, bool writes) {
  const std::lock_guard lock(mutex_);
  user& own = entry_of(queue);
  for (user& other : users_) {
    if (&other == &own) continue;
    const bool closed = other.queue->is_closed();
    queue->wait_for(other.queue, writes || closed ? other.used : other.wrote);
    if (!closed) continue;
    // This queue now stands for the closed one, so that short-lived queues do not pile up in the list.
    own.used = queue->advance(queue->backend().capture() != 0);
    if (!other.queue->has_finished(other.wrote)) own.wrote = own.used;
    other.used = other.wrote = 0;
  }
  std::erase_if(users_, [](const user& each) { return each.used == 0 && each.queue->is_closed(); });
}

void owned_memory::end_use(const std::shared_ptr<timeline>& queue, bool writes, u64 tick) {
  const std::lock_guard lock(mutex_);
  user& own = entry_of(queue);
  own.used = tick;
  if (writes) own.wrote = tick;
}

scoped_uses::scoped_uses(const std::shared_ptr<timeline>& queue, std::span<const memory_use> uses)
    : queue_(queue), uses_(uses), capture_(uses.empty() ? 0 : queue->backend().capture()) {
  for (const auto& [memory, writes] : uses) {
    memory->begin_use(queue, writes);
    if (capture_ != 0 && capture_ != memory->capture_)
      queue->backend().keep_for_graph(memory->shared_from_this());
  }
}

// The tick is taken after the launches, so that any marker made for it lies behind them.
scoped_uses::~scoped_uses() {
  if (uses_.empty()) return;
  const u64 tick = queue_->advance(capture_ != 0);
  for (const auto& [memory, writes] : uses_) memory->end_use(queue_, writes, tick);
}

}  // namespace lanesort::detail
