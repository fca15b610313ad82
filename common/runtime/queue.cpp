#include <lanesort/queue.hpp>

#include "common/failure.hpp"
#include "common/layout/shapes.hpp"
#include "common/runtime/operands.hpp"
#include "common/runtime/owned_memory.hpp"
#include "common/runtime/queue_state.hpp"

namespace lanesort {
namespace {

using namespace detail;

std::unique_ptr<backend_queue> open_queue(const device& chosen) {
  enter_driver();
#if LANESORT_WITH_CUDA
  if (chosen.backend() == backend::cuda) return open_cuda_queue(chosen.index());
#endif
#if LANESORT_WITH_OPENCL
  if (chosen.backend() == backend::opencl) return open_opencl_queue(chosen.index());
#endif
  fail(errc::unsupported, "the library was built without the backend of ", chosen.id());
}

}  // namespace

queue_state::queue_state(std::unique_ptr<backend_queue> opened)
    : order(std::make_shared<timeline>(std::move(opened))),
      backend(&order->backend()),
      profile(backend->profile()) {}

queue_state::~queue_state() {
  if (in_forked_child()) return;
  caller_scratch = any_view();
  release_postponed();
  if (order.use_count() > 1) order->close();
}

void queue_state::finish() {
  backend->finish();
  order->note_finished();
}

queue::queue() : queue(default_device()) {}

queue::queue(const lanesort::device& device)
    : state_(std::make_shared<queue_state>(named("queue", [&] { return open_queue(device); }))) {}

const device& queue::device() const noexcept { return state_->backend->device(); }

std::size_t queue::max_array_bytes() const {
  return static_cast<std::size_t>(state_->profile.max_allocation);
}

void queue::finish() const {
  if (prepared_scratch_) return;
  named("finish", [&] {
    const auto lock = state_->lock();
    state_->finish();
    release_postponed();
  });
}

void queue::set_scratch(const view<std::byte>& scratch) const {
  named("set_scratch", [&] {
    const auto lock = state_->lock();
    check_reachable(*this, {"scratch", &scratch});
    require(is_dense(scratch), "scratch must be dense, but has shape ", scratch.shape(), " and strides ",
            scratch.strides());
    state_->caller_scratch = scratch;
  });
}

void queue::limit_pool(std::size_t bytes) const {
  named("limit_pool", [&] {
    const auto lock = state_->lock();
    state_->pool_limit = bytes;
    state_->backend->trim_pool();
  });
}

void queue::trim_pool() const {
  named("trim_pool", [&] {
    const auto lock = state_->lock();
    release_postponed();
    state_->backend->finish_releases();
    state_->backend->trim_pool();
  });
}

std::size_t prepare(const queue& q, const std::function<void(queue&)>& calls) {
  const queue counter = queue_access::dry(q);
  queue dry = counter;
  calls(dry);
  return *queue_access::prepared_scratch(counter);
}

}  // namespace lanesort
