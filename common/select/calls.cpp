// The public top-k calls: each checks its operands and hands them to plan_top_k.

#include <lanesort/detail/output_shapes.hpp>

#include "common/failure.hpp"
#include "common/layout/shapes.hpp"
#include "common/order/key_order.hpp"
#include "common/runtime/execute.hpp"
#include "common/select/top_k.hpp"

namespace lanesort {
namespace detail {
namespace {

// An output's extent on the axis sets k.
void check_output_shape(const input& out, const dims& keys, int axis) {
  const dims& shape = out.view->shape();
  require(shape.size() == keys.size() && shape == top_k_shape(keys, shape[axis], axis), out.name,
          " has shape ", shape, ", but keys has ", keys, "; they may differ only on axis ", axis);
}

checked_call check(const queue& q, const top_k_operands& given, const top_k_options& options) {
  const int axis = checked_single_axis(options.axis, given.keys->rank());
  const input keys{"keys", given.keys}, values{"values", given.values},
      lengths{"lengths", options.lengths ? &*options.lengths : nullptr};
  const input keys_out{"keys_out", given.keys_out};
  const input payload_out{given.values != nullptr ? "values_out" : "indices_out", given.payload_out};
  check_is_key(keys);
  make_key_order(given.keys->dtype(), options.largest, options.nans, ties::by_position);
  check_output_shape(payload_out, given.keys->shape(), axis);
  if (given.keys_out != nullptr) {
    check_same_type(keys, keys_out);
    check_same_shape(payload_out, keys_out);
  }
  if (given.values != nullptr) {
    check_same_shape(keys, values);
    check_same_type(values, payload_out);
  } else {
    check_indices(payload_out, given.keys->shape()[axis]);
  }
  if (lengths.view != nullptr) {
    require(lengths.view->dtype() == dtype::int32, "lengths has type ", lengths.view->dtype(),
            ", but must be int32");
    require(lengths.view->shape() == reduced_shape(given.keys->shape(), axis, true), "lengths has shape ",
            lengths.view->shape(), ", but keys has ", given.keys->shape(), "; its extent on axis ", axis,
            " must be 1, and the others the same");
  }
  return checked_call(
      q, {keys, values, lengths},
      {{keys_out.name, given.keys_out, {given.keys}}, {payload_out.name, given.payload_out, {given.values}}});
}

void run(const char* call, const queue& q, const top_k_operands& given, const top_k_options& options) {
  named(call, [&] {
    const checked_call checked = check(q, given, options);
    if (!given.payload_out->empty()) execute(checked, [&](plan& out) { plan_top_k(out, given, options); });
  });
}

}  // namespace
}  // namespace detail

void top_k(const queue& q, const any_view& keys, const any_view& keys_out, const any_view& indices_out,
           const top_k_options& options) {
  detail::run("top_k", q, {&keys, nullptr, &keys_out, &indices_out}, options);
}

void arg_top_k(const queue& q, const any_view& keys, const any_view& indices_out,
               const top_k_options& options) {
  detail::run("arg_top_k", q, {&keys, nullptr, nullptr, &indices_out}, options);
}

void top_k_by_key(const queue& q, const any_view& keys, const any_view& values, const any_view& keys_out,
                  const any_view& values_out, const top_k_options& options) {
  detail::run("top_k_by_key", q, {&keys, &values, &keys_out, &values_out}, options);
}

}  // namespace lanesort
