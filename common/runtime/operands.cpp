#include "common/runtime/operands.hpp"

#include <algorithm>
#include <limits>

#include "common/failure.hpp"
#include "common/layout/overlap.hpp"
#include "common/runtime/queue_state.hpp"

namespace lanesort::detail {
namespace {

const char* verb_for(overlap found) { return found == overlap::proven ? "overlaps" : "may overlap"; }

const char* advice_for(overlap found) {
  return found == overlap::proven ? ""
                                  : "; the strides are too tangled to rule that out, so use a dense output";
}

void check_apart(const input& out, const input& other) {
  const overlap found = other.view == nullptr ? overlap::none : find_overlap(*out.view, *other.view);
  if (found == overlap::none) return;
  fail(errc::invalid_argument, out.name, " (shape ", out.view->shape(), ", strides ", out.view->strides(),
       ") ", verb_for(found), " ", other.name, " (shape ", other.view->shape(), ", strides ",
       other.view->strides(), ")", advice_for(found));
}

}  // namespace

void check_reachable(const queue& q, const input& operand) {
  if (operand.view == nullptr || operand.view->empty()) return;
  backend_queue& target = *queue_access::state(q).backend;
  const memory& held = operand.view->memory();
  if (held.backend != target.device().backend()) {
    fail(errc::invalid_argument, operand.name, " is ", held.backend == backend::cuda ? "CUDA" : "OpenCL",
         " memory, but the queue is on ", target.device().id());
  }
  if (held.context != nullptr && held.context != target.context()) {
    fail(errc::invalid_argument, operand.name, " belongs to another device or context than the queue on ",
         target.device().id());
  }
  if (held.context == nullptr && !target.can_reach(region_of(*operand.view))) {
    fail(errc::invalid_argument, operand.name, " lies in memory that ", target.device().id(),
         " cannot reach, such as the host's pageable memory or another device's");
  }
}

checked_call::checked_call(const queue& q, std::span<const input> inputs,
                           std::initializer_list<output> outputs)
    : queue_(q), lock_(queue_access::state(q).lock()) {
  for (const input& in : inputs) add(in, false);

  for (const output* out = outputs.begin(); out != outputs.end(); ++out) {
    if (out->view == nullptr) continue;
    const input written{out->name, out->view};
    add(written, true);
    require(!out->view->read_only(), out->name, " is read-only");
    const overlap within = find_self_overlap(*out->view);
    require(within == overlap::none, out->name, " ", verb_for(within), " itself: shape ", out->view->shape(),
            ", strides ", out->view->strides(), advice_for(within));
    for (const input& in : inputs) {
      if (in.view == nullptr) continue;
      const auto allowed = std::ranges::count(out->in_place, in.view);
      if (allowed == 0 || !same_view(*out->view, *in.view)) {
        check_apart(written, in);
      } else {
        require(in.view->empty() || allowed >= std::ranges::count(inputs, in.view, &input::view), out->name,
                " is a view that serves as several inputs, but it may overwrite only one of them");
      }
    }
    for (const output* earlier = outputs.begin(); earlier != out; ++earlier)
      check_apart(written, {earlier->name, earlier->view});
  }
}

void checked_call::add(const input& operand, bool writes) {
  if (operand.view == nullptr || operand.view->empty()) return;
  require(operand.view->size() <= i64{1} << max_operand_size_log2, operand.name, " has shape ",
          operand.view->shape(), ", which is above the limit of 2^", max_operand_size_log2, " elements");
  check_reachable(queue_, operand);
  const overlap found = find_overlap(*operand.view, queue_access::state(queue_).caller_scratch);
  require(found == overlap::none, operand.name, " ", verb_for(found), " the scratch given to set_scratch");
  if (const auto& owner = operand.view->memory().owner) uses_.at(count_++) = {owner.get(), writes};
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
