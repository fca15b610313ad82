// Chooses how to find order statistics, and stages the keys where they cannot be read as they lie.

#include "common/kth/kth.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>

#include "common/arithmetic.hpp"
#include "common/elementwise/copy.hpp"
#include "common/elementwise/per_lane.hpp"
#include "common/failure.hpp"
#include "common/kth/kernels.hpp"
#include "common/order/key_order.hpp"
#include "common/sort/sort.hpp"

namespace lanesort::detail {
namespace {

static_assert(static_cast<int>(quantile_method::linear) == METHOD_LINEAR &&
              static_cast<int>(quantile_method::lower) == METHOD_LOWER &&
              static_cast<int>(quantile_method::higher) == METHOD_HIGHER &&
              static_cast<int>(quantile_method::nearest) == METHOD_NEAREST &&
              static_cast<int>(quantile_method::midpoint) == METHOD_MIDPOINT);

// An element without axes is a lane of one.
any_view with_an_axis(const any_view& view) { return view.rank() == 0 ? view.reshape({1}) : view; }

// Scratch of the keys' shape that holds lane after lane.
any_view dense_lanes(plan& out, const any_view& keys, axis_set lane) {
  dims strides = keys.shape();
  i64 within = 1, across = lane_length(keys.shape(), lane);
  for (int axis = keys.rank() - 1; axis >= 0; --axis) {
    i64& stride = lane[static_cast<std::size_t>(axis)] ? within : across;
    strides[axis] = stride;
    stride *= keys.shape()[axis];
  }
  return out.scratch_view(keys.dtype(), keys.shape()).as_strided(keys.shape(), strides);
}

// Reorders and flips a lane's axes to follow memory, so that they are likeliest to collapse into one. A
// quantile does not depend on the order of its keys.
any_view in_memory_order(any_view keys, axis_set lane) {
  for (int a = 0; a < keys.rank(); ++a) {
    if (!lane[static_cast<std::size_t>(a)]) continue;
    for (int b = a + 1; b < keys.rank(); ++b) {
      if (lane[static_cast<std::size_t>(b)] && std::abs(keys.strides()[b]) > std::abs(keys.strides()[a])) {
        keys = keys.transpose(a, b);
      }
    }
    if (keys.strides()[a] < 0) keys = keys.flip(a);
  }
  return keys;
}

// Returns the keys, or a dense copy. The kernels need lanes of one stride, and where many lanes interleave in
// memory a block would use only a sliver of each cache line.
any_view readable_keys(plan& out, const any_view& keys, axis_set lane) {
  constexpr u64 many_lanes = 5;
  const layout shape = collapse(keys.shape(), {&keys.strides()}, lane);
  const bool crosses = lanes_are_denser(shape, KTH_KEYS) && shape.axis[1].extent >= many_lanes &&
                       lane_length(shape) > kth_tunings[out.device.row].network_length;
  if (shape.lane_rank == 1 && !crosses) return keys;
  any_view staged = dense_lanes(out, keys, lane);
  plan_copy(out, keys, staged);
  return staged;
}

// An output's strides from lane to lane.
dims lane_strides(const any_view& output, axis_set lane) {
  dims strides = output.strides();
  for (int axis = 0; axis < output.rank(); ++axis) {
    if (lane[static_cast<std::size_t>(axis)]) strides[axis] = 0;
  }
  return strides;
}

// Empty lanes have no keys to locate.
kth_call describe_call(const any_view& keys, const any_view& results, const any_view* indices,
                       axis_set lane) {
  const dims of_results = lane_strides(results, lane);
  const dims of_indices = lane_strides(indices != nullptr ? *indices : results, lane);
  kth_call call{.key_bytes = static_cast<u32>(size_of(keys.dtype())),
                .keys = keys.empty() ? region{} : region_of(keys),
                .out = region_of(results),
                .indices_out = region_if(indices)};
  dims shape = keys.shape();
  for (int axis = 0; keys.empty() && axis < shape.size(); ++axis) {
    if (lane[static_cast<std::size_t>(axis)]) shape[axis] = 1;
  }
  call.task.shape =
      collapse(shape, {keys.empty() ? nullptr : &keys.strides(), &of_results, &of_indices}, lane);
  if (keys.empty()) call.task.shape.axis[0].extent = 0;
  call.task.shape.axis[0].stride[KTH_OUT] = results.strides()[std::countr_zero(lane.to_ulong())];
  call.task.key_kind = keys.dtype() == dtype::bfloat16   ? KTH_BFLOATS
                       : is_float(keys.dtype())          ? KTH_FLOATS
                       : is_signed_integer(keys.dtype()) ? KTH_SIGNED
                                                         : KTH_UNSIGNED;
  return call;
}

void plan_entries(plan& out, const kth_call& call) {
  if (call.length() <= kth_tunings[out.device.row].network_length) {
    plan_kth_network(out, call);
  } else if (call.length() <= kth_block_capacity(out.device, call.key_bytes)) {
    plan_kth_block(out, call);
  } else {
    plan_kth_brackets(out, call);
  }
}

void plan_picks(plan& out, const kth_call& call) {
  const u32 threads = std::min(128U, out.device.max_threads);
  out.add(kth_pick_kernel, {static_cast<int>(call.key_bytes)},
          {divide_up<u64>(call.jobs(), threads), threads}, {call.task, call.lanes()},
          {.keys = call.keys, .out = call.out});
}

bool sort_is_faster(const device_profile& device, const any_view& keys, axis_set lane,
                    std::size_t quantiles) {
  const kth_tuning& tuning = kth_tunings[device.row];
  const bool is_long = static_cast<u64>(lane_length(keys.shape(), lane)) >
                       kth_block_capacity(device, static_cast<u32>(size_of(keys.dtype())));
  return quantiles > (is_long ? tuning.most_long_quantiles : tuning.most_short_quantiles);
}

}  // namespace

void plan_kth_value(plan& out, const any_view& keys, const per_lane<i64>& k, const any_view& keys_out,
                    const any_view& indices_out, const kth_value_options& options) {
  const scratch_scope scope(out);
  const axis_set lane = checked_axes(options.axis, std::max(keys.rank(), 1));
  const any_view readable = readable_keys(out, with_an_axis(keys), lane), indices = with_an_axis(indices_out);
  const placed_per_lane placed = plan_per_lane(out, readable, k, lane);
  kth_call call = describe_call(readable, with_an_axis(keys_out), &indices, lane);
  call.k = placed.memory;
  call.task.k = placed.operand;
  call.task.order = make_key_order(keys.dtype(), options.descending, options.nans, ties::by_position);
  call.task.entries = 1;
  call.task.index_bytes = static_cast<u8>(size_of(indices.dtype()));
  plan_entries(out, call);
}

void plan_quantile(plan& out, const any_view& keys, std::span<const double> quantiles,
                   const any_view& results, const quantile_options& options) {
  const bool in_doubles =
      results.dtype() == dtype::float64 && quantile_type(dtype::int8, options.method) == dtype::float64;
  if (in_doubles && !out.device.has_double) {
    fail(errc::unsupported, "interpolating between keys of ", keys.dtype(),
         " takes float64, which this device lacks; the methods lower, higher and nearest do not");
  }

  const scratch_scope scope(out);
  const axis_set lane = checked_axes(options.axis, std::max(keys.rank(), 1));
  any_view readable = in_memory_order(with_an_axis(keys), lane);
  const bool picks = keys.empty() || sort_is_faster(out.device, readable, lane, quantiles.size());
  if (!picks) {
    readable = readable_keys(out, readable, lane);
  } else if (!keys.empty()) {
    const any_view sorted = dense_lanes(out, readable, lane);
    plan_sort(out, {&readable, nullptr, &sorted, nullptr}, {.axis = options.axis});
    readable = sorted;
  }

  kth_call call = describe_call(readable, with_an_axis(results), nullptr, lane);
  call.task.order = make_key_order(keys.dtype(), false, nan_order::largest,
                                   is_float(keys.dtype()) ? ties::by_bits : ties::by_position);
  call.task.method = static_cast<u8>(options.method);
  call.task.skips_nans = options.skip_nans;

  // The launches get equal shares of the quantiles.
  const std::size_t share = divide_up(quantiles.size(), divide_up(quantiles.size(), MOST_ENTRIES));
  while (!quantiles.empty()) {
    const std::size_t count = std::min(share, quantiles.size());
    call.task.entries = static_cast<u8>(count);
    for (std::size_t i = 0; i < count; ++i)
      call.task.quantiles[i] = std::bit_cast<u64>(std::abs(quantiles[i]));
    (picks ? plan_picks : plan_entries)(out, call);
    quantiles = quantiles.subspan(count);
    call.out.offset += call.task.entries * call.task.shape.axis[0].stride[KTH_OUT] * size_of(results.dtype());
  }
}

}  // namespace lanesort::detail
