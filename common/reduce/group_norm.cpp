#include <lanesort/arithmetic.hpp>

#include <cmath>

#include "common/arithmetic.hpp"
#include "common/elementwise/clear_counters.hpp"
#include "common/elementwise/copy.hpp"
#include "common/elementwise/reals.hpp"
#include "common/layout/layout.hpp"
#include "common/reduce/group_norm_call.hpp"
#include "common/reduce/kernels.hpp"
#include "common/reduce/normalize_groups.hpp"
#include "common/runtime/execute.hpp"

namespace lanesort {

using namespace detail;

namespace {

// Returns a `standard_form` of kernels/reduce/moments.cl for each group of each sample.
region plan_moments(plan& out, const group_norm_call& call) {
  const dtype type = call.x.dtype();
  const dtype real = real_type_of(type);
  const i64 summary_bytes = i64{4} * size_of(real);  // and of a standard form
  const i64 groups = call.options.groups;
  fold_operation work{.first = {&measure_moments_kernel, type, size_of(type)},
                      .later = {&merge_moments_kernel, real, summary_bytes},
                      .writes = WRITE_SUMMARY,
                      .epsilon = call.epsilon()};
  region source = region_of(call.x);
  dims shape = call.x.shape();
  dims from = call.x.strides();
  dims to = call.strides(groups, 1);
  int channel_axis = call.channel_axis;

  // Groups take an axis of their own. Where there is no room for one, each channel is reduced first.
  if (shape.size() == max_rank) {
    const dims to_channels = call.strides(call.channels(), 1);
    const region channels = out.scratch(call.samples() * call.channels() * summary_bytes);
    plan_fold(out, work, collapse(shape, {&from, &to_channels}), source, channels);
    work.first = work.later;
    source = channels;
    shape = {call.samples(), call.channels()};
    from = {call.channels(), 1};
    to = {groups, 1};
    channel_axis = 1;
  }
  shape.push_back(call.group_channels());
  from.push_back(from[channel_axis]);
  to.push_back(0);
  shape[channel_axis] = groups;
  from[channel_axis] *= call.group_channels();

  const region moments = out.scratch(call.samples() * groups * summary_bytes);
  work.writes = WRITE_STANDARD;
  plan_fold(out, work, collapse(shape, {&from, &to}), source, moments);
  return moments;
}

// Whether x would be faster to read from a copy in the output. It is if the two run along different axes, so
// that no walk suits both, and if only x takes a sector for each element.
bool gains_by_copy(const any_view& x, const any_view& out) {
  const layout shape = collapse(x.shape(), {&x.strides(), &out.strides()});
  const layout_axis& fast = shape.axis[0];
  if (fast.stride[1] == 1 && static_cast<u64>(std::abs(fast.stride[0]) * size_of(x.dtype())) >= sector_bytes)
    return true;
  return std::any_of(shape.axis, shape.axis + shape.rank, [&](const layout_axis& axis) {
    return std::abs(axis.stride[1]) < std::abs(fast.stride[1]);
  });
}

// The kernel reads a bias wherever it has a scale, so a missing one is a zero that all channels share.
region plan_bias(plan& out, const group_norm_call& call) {
  if (call.scale == nullptr || call.bias != nullptr) return region_if(call.bias);
  const region zero = out.scratch(sizeof(double));
  plan_clear_counters(out, zero, sizeof(double) / sizeof(u32));
  return zero;
}

void plan_normalize(plan& out, const group_norm_call& call, region bias, region moments) {
  const any_view& x = call.x;
  const i64 bytes = size_of(x.dtype());
  const dims of_samples = call.strides(call.options.groups, 0);
  const dims of_channels = call.strides(0, 1);
  const layout shape = with_best_lane(
      collapse(x.shape(), {&x.strides(), &call.out.strides(), &of_samples, &of_channels}), 2, bytes);
  const auto is_wide = [&](int operand, const any_view& view) {
    return allows_wide(shape, operand, bytes) && out.bytes_to_alignment(region_of(view), 16) == 0;
  };
  const bool wide = is_wide(0, x) && is_wide(1, call.out);
  const split_lanes dealt = split_work(out.device, shape, bytes, wide, 0);
  const auto group_channels = static_cast<u64>(call.group_channels());
  out.add(normalize_kernel, {wide, size_of(x.dtype()), x.dtype() == dtype::bfloat16}, dealt.grid,
          {.split = dealt.split,
           .group_channels = group_channels,
           .by_group_channels = divisor_of(group_channels),
           .scale_stride = call.scale_stride(),
           .bias_stride = call.bias_stride(),
           .silu = call.options.silu},
          {.x = region_of(x),
           .out = region_of(call.out),
           .groups = moments,
           .scale = region_if(call.scale),
           .bias = bias});
}

void plan_group_norm(plan& out, const group_norm_call& call) {
  // The bias and any copy come first, because the last launch reads them before waiting for the one before
  // it.
  const region bias = plan_bias(out, call);
  const bool copies = gains_by_copy(call.x, call.out);
  if (try_normalize_groups(out, call, bias, copies)) return;

  const group_norm_call straight{copies ? call.out : call.x, call.scale, call.bias, call.out, call.options,
                                 call.channel_axis};
  if (copies) {
    plan_copy(out, call.x, call.out);
    if (try_normalize_groups(out, straight, bias, false)) return;
  }
  plan_normalize(out, straight, bias, plan_moments(out, straight));
}

void checked_group_norm(const queue& q, const any_view& x, const any_view* scale, const any_view* bias,
                        const any_view& out, const group_norm_options& options) {
  check_is_float({"x", &x});
  check_same_type({"x", &x}, {"out", &out});
  check_same_shape({"x", &x}, {"out", &out});
  require(x.rank() >= 2, "x has shape ", x.shape(), ", but needs a batch axis and a channel axis");
  const group_norm_call call{x, scale, bias, out, options, checked_axis(options.channel_axis, x.rank())};
  require(call.channel_axis != 0, "channel_axis ", options.channel_axis, " is the batch axis of shape ",
          x.shape());
  require(options.groups > 0 && call.channels() % options.groups == 0, options.groups,
          " groups do not divide the ", call.channels(), " channels of shape ", x.shape());
  require(std::isfinite(options.epsilon) && options.epsilon >= 0, "epsilon is ", options.epsilon,
          ", but must be finite and not negative");
  for (const input& per_channel : {input{"scale", scale}, input{"bias", bias}}) {
    if (per_channel.view == nullptr) continue;
    check_same_type({"x", &x}, per_channel);
    require(per_channel.view->shape() == dims{call.channels()}, per_channel.name, " has shape ",
            per_channel.view->shape(), ", but x, of shape ", x.shape(), ", has ", call.channels(),
            " channels");
  }
  const checked_call checked(q, {{"x", &x}, {"scale", scale}, {"bias", bias}}, {{"out", &out, {&x}}});
  if (out.empty()) return;

  execute(checked, [&](plan& launches) {
    check_can_compute(launches.device, x.dtype());
    plan_group_norm(launches, call);
  });
}

}  // namespace

void group_norm(const queue& q, const any_view& x, const any_view& out, const group_norm_options& options) {
  named("group_norm", [&] { checked_group_norm(q, x, nullptr, nullptr, out, options); });
}

void group_norm(const queue& q, const any_view& x, const any_view& scale, const any_view& out,
                const group_norm_options& options) {
  named("group_norm", [&] { checked_group_norm(q, x, &scale, nullptr, out, options); });
}

void group_norm(const queue& q, const any_view& x, const any_view& scale, const any_view& bias,
                const any_view& out, const group_norm_options& options) {
  named("group_norm", [&] { checked_group_norm(q, x, &scale, &bias, out, options); });
}

}  // namespace lanesort
