#include "common/runtime/timeline.hpp"

#include "common/failure.hpp"
#include "common/runtime/fork.hpp"

namespace lanesort::detail {

timeline::~timeline() {
  if (in_forked_child()) static_cast<void>(backend_.release());
}

void timeline::wait_for(const std::shared_ptr<timeline>& other, u64 tick) {
  if (other->has_finished(tick)) return;
  if (const auto known = awaited_.find(other); known != awaited_.end() && known->second >= tick) return;
  const u64 covered = other->enqueued_;
  const marker point = other->mark();
  if (!point) return;
  if (!backend_->wait_for(point)) {
    if (const u64 capture = other->capture(); capture == 0 || capture == backend_->capture()) return;
    fail(errc::unsupported,
         "an array is still in use on a queue that is capturing a graph, and CUDA cannot wait for "
         "that queue; call its finish() before the capture, or make this call after it");
  }
  std::erase_if(awaited_, [](const auto& entry) { return entry.first.expired(); });
  awaited_[other] = covered;
}

void timeline::close() noexcept {
  const std::lock_guard lock(closing_);
  try {
    end_ = backend_->mark();
  } catch (const error&) {  // The driver has failed or is shutting down, so no work is left to wait for.
  }
  backend_->close();
  closed_ = true;
}

u64 timeline::capture() {
  const std::lock_guard lock(closing_);
  return closed_ ? 0 : backend_->capture();
}

marker timeline::mark() {
  const std::lock_guard lock(closing_);
  return closed_ ? end_ : backend_->mark();
}

void timeline::release(void* handle, std::vector<marker> others) {
  const std::lock_guard lock(closing_);
  if (!closed_ && (others.empty() || backend_->capture() != 0)) {
    for (const marker& point : others) backend_->wait_for(point);
    return backend_->release(handle);
  }
  if (marker own = closed_ ? end_ : backend_->mark()) others.push_back(std::move(own));
  backend_->release_after(handle, others);
}

}  // namespace lanesort::detail
