#include "common/top_k/top_k.hpp"

#include <lanesort/detail/output_shapes.hpp>
#include <lanesort/top_k.hpp>

#include "common/copy.hpp"
#include "common/execute.hpp"
#include "common/failure.hpp"
#include "common/key_order.hpp"
#include "common/layout.hpp"
#include "common/operands.hpp"
#include "common/overlap.hpp"
#include "common/sort/sort.hpp"

namespace lanesort {
namespace detail {
namespace {

// A null view is an operand that the call lacks. Without values, the payload is the indices.
struct top_k_operands {
  const any_view* keys;
  const any_view* values;
  const any_view* lengths;
  const any_view* keys_out;
  const any_view* payload_out;
};

int checked_lane_axis(const axes& chosen, int rank) {
  require(!chosen.all(), "it works along one axis, not along all_axes");
  require(chosen.list().size() == 1, "it works along one axis, not along ", chosen.list());
  return checked_axis(chosen.list()[0], rank);
}

// An output's extent on the axis sets k.
void check_output_shape(const input& out, const dims& keys, int axis) {
  const dims& shape = out.view->shape();
  require(shape.size() == keys.size() && shape == top_k_shape(keys, shape[axis], axis), out.name,
          " has shape ", shape, ", but keys has ", keys, "; they may differ only on axis ", axis);
}

checked_call check(const queue& q, const top_k_operands& given, int axis) {
  const input keys{"keys", given.keys}, values{"values", given.values}, lengths{"lengths", given.lengths};
  const input keys_out{"keys_out", given.keys_out};
  const input payload_out{given.values != nullptr ? "values_out" : "indices_out", given.payload_out};
  check_is_key(keys);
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
  if (given.lengths != nullptr) {
    require(given.lengths->dtype() == dtype::int32, "lengths has type ", given.lengths->dtype(),
            ", but must be int32");
    require(given.lengths->shape() == reduced_shape(given.keys->shape(), axis, true), "lengths has shape ",
            given.lengths->shape(), ", but keys has ", given.keys->shape(), "; its extent on axis ", axis,
            " must be 1, and the others the same");
  }
  return checked_call(
      q, {keys, values, lengths},
      {{keys_out.name, given.keys_out, {given.keys}}, {payload_out.name, given.payload_out, {given.values}}});
}

const dims* strides_if(const any_view* view) { return view != nullptr ? &view->strides() : nullptr; }
region region_if(const any_view* view) { return view != nullptr ? region_of(*view) : region{}; }

// The kernels read their inputs while they write, so in place they get a copy.
const any_view* apart_from(plan& out, const any_view* input, const any_view* output, any_view& copy) {
  if (input == nullptr || output == nullptr || !same_view(*input, *output)) return input;
  copy = scratch_view(out, input->dtype(), input->shape());
  plan_copy(out, *input, copy);
  return &copy;
}

// A layout has no room for a fifth operand, so kernels step from length to length by one stride. Lengths
// that lie otherwise are copied first. `collapse` numbers lanes by its first operand alone.
void plan_lengths(plan& out, const any_view& keys, const any_view& lengths, axis_set lane, top_k_job& job) {
  const layout shape = collapse(lengths.shape(), {&keys.strides(), &lengths.strides()}, lane);
  job.select.has_lengths = true;
  if (shape.rank <= 2) {
    job.lengths = region_of(lengths);
    job.select.lengths_stride = shape.axis[shape.rank - 1].stride[1];
    return;
  }
  dims extents, strides;
  for (u32 d = shape.rank - 1; d > 0; --d) {
    extents.push_back(static_cast<i64>(shape.axis[d].extent));
    strides.push_back(shape.axis[d].stride[1]);
  }
  const any_view in_lane_order = scratch_view(out, dtype::int32, extents);
  plan_copy(out, lengths.as_strided(extents, strides), in_lane_order);
  job.lengths = region_of(in_lane_order);
  job.select.lengths_stride = 1;
}

void plan_top_k(plan& out, top_k_operands given, int axis, const key_order& order,
                const top_k_options& options) {
  any_view keys_copy, values_copy;
  given.keys = apart_from(out, given.keys, given.keys_out, keys_copy);
  given.values = apart_from(out, given.values, given.payload_out, values_copy);

  const axis_set lane = axis_set().set(static_cast<std::size_t>(axis));
  const operand_strides strides{strides_if(given.keys), strides_if(given.values), strides_if(given.keys_out),
                                strides_if(given.payload_out)};
  top_k_job job{
      .select = {.shape = collapse(given.keys->shape(), strides, lane),
                 .order = order,
                 .k = static_cast<u64>(given.payload_out->shape()[axis]),
                 .lengths_stride = 0,
                 .padding_key = last_key(given.keys->dtype(), options.largest),
                 .padding_byte = static_cast<u8>(given.payload_out->dtype() == dtype::boolean ? 0 : 0xFF),
                 .has_lengths = false,
                 .has_keys_out = given.keys_out != nullptr,
                 .sorted = options.sorted,
                 .payload = static_cast<u8>(given.values != nullptr ? PAYLOAD_VALUES : PAYLOAD_POSITIONS),
                 .payload_bytes = static_cast<u8>(size_of(given.payload_out->dtype()))},
      .key_bytes = size_of(given.keys->dtype()),
      .keys = region_of(*given.keys),
      .values = region_if(given.values),
      .lengths = {},
      .keys_out = region_if(given.keys_out),
      .payload_out = region_of(*given.payload_out)};
  if (given.lengths != nullptr) plan_lengths(out, *given.keys, *given.lengths, lane, job);

  if (suits_network(out.device, job)) {
    plan_top_k_network(out, job);
  } else if (suits_filter(out.device, job)) {
    plan_top_k_filter(out, job);
  } else {
    plan_top_k_radix(out, job);
  }
}

void run(const char* call, const queue& q, top_k_operands given, const top_k_options& options) {
  named(call, [&] {
    given.lengths = options.lengths ? &*options.lengths : nullptr;
    const int axis = checked_lane_axis(options.axis, given.keys->rank());
    const checked_call checked = check(q, given, axis);
    const key_order order =
        make_key_order(given.keys->dtype(), options.largest, options.nans, ties::by_position);
    if (given.payload_out->empty()) return;
    execute(checked, [&](plan& out) {
      if (given.lengths == nullptr && given.payload_out->shape() == given.keys->shape()) {
        plan_sort(out, {given.keys, given.values, given.keys_out, given.payload_out},
                  {axis, options.largest, options.nans});
      } else {
        plan_top_k(out, given, axis, order, options);
      }
    });
  });
}

}  // namespace
}  // namespace detail

void top_k(const queue& q, const any_view& keys, const any_view& keys_out, const any_view& indices_out,
           const top_k_options& options) {
  detail::run("top_k", q, {&keys, nullptr, nullptr, &keys_out, &indices_out}, options);
}

void arg_top_k(const queue& q, const any_view& keys, const any_view& indices_out,
               const top_k_options& options) {
  detail::run("arg_top_k", q, {&keys, nullptr, nullptr, nullptr, &indices_out}, options);
}

void top_k_by_key(const queue& q, const any_view& keys, const any_view& values, const any_view& keys_out,
                  const any_view& values_out, const top_k_options& options) {
  detail::run("top_k_by_key", q, {&keys, &values, nullptr, &keys_out, &values_out}, options);
}

}  // namespace lanesort
