#include "common/operands.hpp"

#include <algorithm>
#include <limits>

#include "common/failure.hpp"
#include "common/overlap.hpp"
#include "common/queue_state.hpp"

namespace lanesort::detail {

void check_reachable(const queue& q, const input& operand) {
  if (operand.view == nullptr || operand.view->empty()) return;
  const backend_queue& target = *queue_access::state(q).backend;
  const memory& held = operand.view->memory();
  if (held.backend != target.device().backend()) {
    fail(errc::invalid_argument, operand.name, " is ", held.backend == backend::cuda ? "CUDA" : "OpenCL",
         " memory, but the queue is on ", target.device().id());
  }
  if (held.context != nullptr && held.context != target.context()) {
    fail(errc::invalid_argument, operand.name, " belongs to another device or context than the queue on ",
         target.device().id());
  }
}

void check_operands(const queue& q, std::initializer_list<input> inputs,
                    std::initializer_list<output> outputs) {
  queue_state& state = queue_access::state(q);
  const std::lock_guard lock(state.mutex);
  const auto check_memory = [&](const input& operand) {
    check_reachable(q, operand);
    require(operand.view == nullptr || !overlap(*operand.view, state.caller_scratch), operand.name,
            " overlaps the scratch given to set_scratch");
  };
  for (const input& in : inputs) check_memory(in);

  for (const output* out = outputs.begin(); out != outputs.end(); ++out) {
    if (out->view == nullptr) continue;
    const any_view& written = *out->view;
    check_memory({out->name, &written});
    require(!written.read_only(), out->name, " is read-only");
    require(!overlaps_itself(written), out->name, " overlaps itself: shape ", written.shape(), ", strides ",
            written.strides());
    const auto check_apart = [&](const char* name, const any_view* other) {
      if (other == nullptr || !overlap(written, *other)) return;
      fail(errc::invalid_argument, out->name, " (shape ", written.shape(), ", strides ", written.strides(),
           ") overlaps ", name, " (shape ", other->shape(), ", strides ", other->strides(), ")");
    };
    for (const input& in : inputs) {
      const bool may_alias =
          std::find(out->in_place.begin(), out->in_place.end(), in.view) != out->in_place.end();
      if (in.view != nullptr && !(may_alias && same_view(written, *in.view))) check_apart(in.name, in.view);
    }
    for (const output* earlier = outputs.begin(); earlier != out; ++earlier)
      check_apart(earlier->name, earlier->view);
  }
}

void check_is_key(const input& keys) {
  require(is_key(keys.view->dtype()), keys.name, " has type ", keys.view->dtype(), ", which has no order");
}

void check_same_type(const input& a, const input& b) {
  require(a.view->dtype() == b.view->dtype(), b.name, " has type ", b.view->dtype(), ", but ", a.name,
          " has ", a.view->dtype());
}

void check_same_shape(const input& a, const input& b) {
  require(a.view->shape() == b.view->shape(), b.name, " has shape ", b.view->shape(), ", but ", a.name,
          " has ", a.view->shape());
}

void check_indices(const input& indices, i64 lane_length) {
  const dtype type = indices.view->dtype();
  require(type == dtype::int32 || type == dtype::int64, indices.name, " has type ", type,
          ", but must be int32 or int64");
  require(type == dtype::int64 || lane_length - 1 <= std::numeric_limits<i32>::max(), indices.name,
          " is int32, which cannot number a lane of ", lane_length, " keys; use int64");
}

}  // namespace lanesort::detail
