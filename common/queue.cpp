#include <lanesort/queue.hpp>

#include "common/failure.hpp"
#include "common/operands.hpp"
#include "common/queue_state.hpp"
#include "common/shapes.hpp"

namespace lanesort {
namespace {

using namespace detail;

std::unique_ptr<backend_queue> open_queue(const device& chosen) {
#if LANESORT_WITH_CUDA
  if (chosen.backend() == backend::cuda) return open_cuda_queue(chosen.index());
#endif
#if LANESORT_WITH_OPENCL
  if (chosen.backend() == backend::opencl) return open_opencl_queue(chosen.index());
#endif
  fail(errc::unsupported, "the library was built without the backend of ", chosen.id());
}

}  // namespace

queue::queue() : queue(default_device()) {}

queue::queue(const lanesort::device& device)
    : state_(std::make_shared<queue_state>(named("queue", [&] { return open_queue(device); }))) {}

const device& queue::device() const noexcept { return state_->backend->device(); }

void queue::finish() const {
  if (prepared_scratch_) return;
  const std::lock_guard lock(state_->mutex);
  named("finish", [&] { state_->backend->finish(); });
}

void queue::set_scratch(const view<std::byte>& scratch) const {
  const std::lock_guard lock(state_->mutex);
  named("set_scratch", [&] {
    check_reachable(*this, {"scratch", &scratch});
    require(is_dense(scratch), "scratch must be dense, but has shape ", scratch.shape(), " and strides ",
            scratch.strides());
  });
  state_->caller_scratch = scratch;
}

void queue::limit_pool(std::size_t bytes) const {
  const std::lock_guard lock(state_->mutex);
  state_->pool_limit = bytes;
  trim_pool();
}

void queue::trim_pool() const {
  const std::lock_guard lock(state_->mutex);
  named("trim_pool", [&] { state_->backend->trim_pool(); });
}

std::size_t prepare(const queue& q, const std::function<void(queue&)>& calls) {
  const queue counter = queue_access::dry(q);
  queue dry = counter;
  calls(dry);
  return *queue_access::prepared_scratch(counter);
}

}  // namespace lanesort
