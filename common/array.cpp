#include <lanesort/array.hpp>

#include "common/failure.hpp"
#include "common/operands.hpp"
#include "common/queue_state.hpp"
#include "common/shapes.hpp"

namespace lanesort {

using namespace detail;

namespace {

allocation allocate_dense(const queue& q, dtype type, const dims& shape) {
  const std::shared_ptr<queue_state>& state = queue_access::shared_state(q);
  memory held{q.device().backend(), nullptr, state->backend->context(), element_count(shape) * size_of(type)};
  if (held.bytes > 0) {
    const auto lock = state->lock();
    held.owner = owned_memory::allocate(state->order, held.bytes);
    held.handle = held.owner->handle();
  }
  return {state, any_view(held, type, shape, dense_strides(shape), 0, false)};
}

// Whether there is anything to move.
bool check_transfer(const queue& q, const any_view& on_device, const void* on_host) {
  require(queue_access::prepared_scratch(q) == nullptr,
          "data cannot move under prepare, which launches nothing");
  require(on_host != nullptr || on_device.empty(), "the host pointer is null");
  return !on_device.empty();
}

i64 bytes_of(const any_view& view) { return view.size() * size_of(view.dtype()); }

}  // namespace

allocation detail::allocate(const queue& q, dtype type, const dims& shape) {
  return named("array", [&] { return allocate_dense(q, type, shape); });
}

void detail::check_upload_size(std::size_t elements, const dims& shape) {
  named("upload", [&] {
    require(static_cast<std::size_t>(element_count(shape)) == elements, "shape ", shape,
            " does not hold the ", elements, " elements given");
  });
}

void upload(const queue& q, const void* source, const any_view& destination) {
  named("upload", [&] {
    const checked_call call(q, {}, {{"destination", &destination}});
    if (!check_transfer(q, destination, source)) return;
    queue_state& state = queue_access::state(q);
    if (is_dense(destination)) {
      const scoped_uses in_order(state.order, call.uses());
      state.backend->write(region_of(destination), source, bytes_of(destination));
    } else {
      const allocation dense = allocate_dense(q, destination.dtype(), destination.shape());
      state.backend->write(region_of(dense.elements), source, bytes_of(destination));
      copy(q, dense.elements, destination);
    }
    state.finish();
  });
}

void download(const queue& q, const any_view& source, void* destination) {
  named("download", [&] {
    queue_state& state = queue_access::state(q);
    const auto lock = state.lock();
    check_reachable(q, {"source", &source});
    if (!check_transfer(q, source, destination)) return;
    if (is_dense(source)) {
      const memory_use use{source.memory().owner.get(), false};
      const scoped_uses in_order(state.order, {&use, use.memory != nullptr ? 1U : 0U});
      state.backend->read(region_of(source), destination, bytes_of(source));
    } else {
      const allocation dense = allocate_dense(q, source.dtype(), source.shape());
      copy(q, source, dense.elements);
      state.backend->read(region_of(dense.elements), destination, bytes_of(source));
    }
    state.order->note_finished();
  });
}

}  // namespace lanesort
