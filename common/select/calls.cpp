// The public top-k calls: each checks its operands and hands them to plan_top_k.

#include <algorithm>
#include <limits>

#include "common/elementwise/lengths.hpp"
#include "common/failure.hpp"
#include "common/layout/output_shapes.hpp"
#include "common/layout/shapes.hpp"
#include "common/order/key_order.hpp"
#include "common/runtime/execute.hpp"
#include "common/select/top_k.hpp"

namespace lanesort {
namespace detail {
namespace {

// An output's extent on the lowest of the lane's axes sets k.
void check_output_shape(const input& out, const dims& keys, const axes& along) {
  const axis_set lane = checked_axes(along, keys.size());
  const dims& shape = out.view->shape();
  const i64 k = lane.any() && lowest_axis(lane) < shape.size() ? shape[lowest_axis(lane)] : 0;
  const bool keeps_axes = shape.size() == keys.size();
  const bool has_rank = keeps_axes || shape.size() + static_cast<int>(lane.count()) == keys.size() + 1;
  require(has_rank && shape == top_k_shape(keys, k, along, keeps_axes), out.name, " has shape ", shape,
          ", but keys has ", keys, "; they may differ only on ", named_axes{lane},
          lane.count() > 1 ? ", where all extents but the first must be 1 or left out" : "");
}

checked_call check(const queue& q, const top_k_operands& given, const top_k_options& options) {
  const axis_set lane = checked_axes(options.axis, given.keys->rank());
  const input keys{"keys", given.keys}, values{"values", given.values},
      lengths{"lengths", options.lengths ? &*options.lengths : nullptr},
      valid{"valid", options.valid ? &*options.valid : nullptr};
  const input keys_out{"keys_out", given.keys_out};
  const input payload_out{given.values != nullptr ? "values_out" : "indices_out", given.payload_out};
  check_is_key(keys);
  make_key_order(given.keys->dtype(), options.largest, options.nans, ties::by_position);
  check_output_shape(payload_out, given.keys->shape(), options.axis);
  if (given.keys_out != nullptr) {
    check_same_type(keys, keys_out);
    check_same_shape(payload_out, keys_out);
  }
  if (given.values != nullptr) {
    check_same_shape(keys, values);
    check_same_type(values, payload_out);
  } else {
    check_indices(payload_out, lane_length(given.keys->shape(), lane));
  }
  if (lengths.view != nullptr) {
    check_per_lane<i64>("lengths", *lengths.view, given.keys->shape(), lane);
    const i64 length = lane_length(given.keys->shape(), lane);
    if (lengths.view->dtype() == dtype::int64 && length > std::numeric_limits<i32>::max())
      fail(errc::unsupported, "int64 lengths serve lanes of fewer than 2^31 keys, but these have ", length);
  }
  if (valid.view != nullptr) check_mask(valid, keys);
  return checked_call(
      q, {keys, values, lengths, valid},
      {{keys_out.name, given.keys_out, {given.keys}}, {payload_out.name, given.payload_out, {given.values}}});
}

// The kernels read an int32 length for each lane.
void plan_call(plan& out, const top_k_operands& given, const top_k_options& options) {
  if (!options.lengths) return plan_top_k(out, given, options);
  const any_view lengths = options.lengths->dtype() == dtype::int32
                               ? *options.lengths
                               : plan_narrow_lengths(out, *options.lengths);
  top_k_options narrowed = options;
  narrowed.lengths = lengths.broadcast_to(reduced_shape(given.keys->shape(), options.axis));
  plan_top_k(out, given, narrowed);
}

void run(const char* call, const queue& q, const top_k_operands& given, const top_k_options& options) {
  named(call, [&] {
    const checked_call checked = check(q, given, options);
    if (!given.payload_out->empty()) execute(checked, [&](plan& out) { plan_call(out, given, options); });
  });
}

}  // namespace

void check_mask(const input& mask, const input& keys) {
  const dims &shape = mask.view->shape(), &wanted = keys.view->shape();
  require(mask.view->dtype() == dtype::boolean, mask.name, " has type ", mask.view->dtype(),
          ", but a mask of ", keys.name, " must be bool");
  const auto fits = [](i64 extent, i64 of_keys) { return extent == 1 || extent == of_keys; };
  require(shape.size() <= wanted.size() &&
              std::equal(shape.begin(), shape.end(), wanted.end() - shape.size(), fits),
          mask.name, " has shape ", shape, ", which does not broadcast to ", keys.name, ", of shape ",
          wanted);
}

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
