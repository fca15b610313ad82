#include "common/sort/merge.hpp"

#include <lanesort/merge.hpp>

#include "common/elementwise/extra_operand.hpp"
#include "common/failure.hpp"
#include "common/layout/output_shapes.hpp"
#include "common/order/key_order.hpp"
#include "common/runtime/execute.hpp"
#include "common/sort/kernels.hpp"
#include "common/sort/tuning.hpp"
#include "kernels/sort/merged_tile.h"

namespace lanesort {

namespace detail {
namespace {

specializations constants_of_merge(const merge_arguments& a) {
  return constants_of({.order = a.order,
                       .value_bytes = a.value_bytes,
                       .payload_bytes = a.index_bytes != 0 ? a.index_bytes : a.value_bytes},
                      {});
}

}  // namespace

void plan_merge_tiles(plan& out, merge_arguments a, merge_buffers buffers, u32 key_bytes) {
  const u64 length = lane_length(a.shape);
  const auto shared_bytes = [&](u32 threads) {
    return lay_out_merged_tile(threads * merge_items, key_bytes, a.value_bytes).bytes;
  };
  // A lane's tiles are about equally full.
  const u64 largest =
      u64{merge_items} * threads_that_fit(out.device, merge_tunings[out.device.row].threads, shared_bytes);
  const u32 threads =
      tile_of(static_cast<u32>(divide_up(length, divide_up(length, largest))), merge_items).threads;
  a.tile = threads * merge_items;
  const u64 tiles = divide_up<u64>(length, a.tile), paths = a.lanes * (tiles - 1);
  a.tiles = static_cast<u32>(tiles);

  buffers.paths = out.scratch(static_cast<i64>(paths * sizeof(u64)));
  if (paths != 0) {
    const u32 few_threads = std::min(64U, out.device.max_threads);
    out.add(merge_paths_kernel, {static_cast<int>(key_bytes)},
            {divide_up<u64>(paths, few_threads), few_threads}, a, buffers, constants_of(a.order));
  }
  const int merges = a.index_bytes != 0 ? MERGES_INDICES : a.value_bytes != 0 ? MERGES_VALUES : MERGES_KEYS;
  out.add(merge_tiles_kernel, {static_cast<int>(key_bytes), merge_items, merges},
          {a.lanes * tiles, threads, shared_bytes(threads)}, a, buffers, constants_of_merge(a));
}

}  // namespace detail

using namespace detail;

namespace {

// The values are null in a merge of keys alone.
struct merge_views {
  const any_view &a, &b, &out;
  const any_view *a_values = nullptr, *b_values = nullptr, *values_out = nullptr;
};

void plan_merge(plan& out, const merge_views& views, int axis, const key_order& order) {
  const scratch_scope scope(out);
  const axis_set lane = axis_set().set(static_cast<std::size_t>(axis));
  const bool has_values = views.values_out != nullptr;
  const auto place = [&](const any_view* values) {
    return has_values && !values->empty() ? plan_extra_operand(out, views.out, *values, lane)
                                          : placed_operand{};
  };
  const auto region_unless_empty = [](const any_view& keys) {
    return keys.empty() ? region{} : region_of(keys);
  };
  const placed_operand a_values = place(views.a_values), b_values = place(views.b_values);
  const merge_buffers buffers{.out = region_of(views.out),
                              .values_out = region_if(views.values_out),
                              .a = region_unless_empty(views.a),
                              .b = region_unless_empty(views.b),
                              .a_values = a_values.memory,
                              .b_values = b_values.memory};
  merge_arguments a{
      .shape = collapse(views.out.shape(),
                        {&views.out.strides(), has_values ? &views.values_out->strides() : nullptr,
                         &views.a.strides(), &views.b.strides()},
                        lane),
      .order = order,
      .a_values = a_values.strides,
      .b_values = b_values.strides,
      .a_length = static_cast<u64>(views.a.shape()[axis]),
      .value_bytes = has_values ? static_cast<u32>(size_of(views.values_out->dtype())) : 0};
  a.lanes = lane_count(a.shape);
  a.across = lanes_are_denser(a.shape, MERGE_OUT);
  const int key_bytes = size_of(views.out.dtype());

  const merge_tuning& tuning = merge_tunings[out.device.row];
  const auto count = static_cast<u64>(views.out.size());
  if (lane_length(a.shape) > tuning.short_length && count > tuning.few_keys) {
    return plan_merge_tiles(out, a, buffers, static_cast<u32>(key_bytes));
  }
  const u32 threads = std::min(128U, out.device.max_threads);
  const u64 lane_threads = divide_up<u64>(lane_length(a.shape), MERGED_PLACES);
  out.add(merge_places_kernel, {key_bytes}, {divide_up<u64>(a.lanes * lane_threads, threads), threads}, a,
          buffers, constants_of_merge(a));
}

void run_merge(const queue& q, const merge_views& views, const merge_options& options) {
  const input a{"a", &views.a}, b{"b", &views.b}, out{"out", &views.out};
  const input a_values{"a_values", views.a_values}, b_values{"b_values", views.b_values};
  const input values_out{"values_out", views.values_out};
  check_is_key(a);
  check_same_type(a, b);
  check_same_type(a, out);
  const key_order order =
      make_key_order(views.a.dtype(), options.descending, options.nans, ties::by_position);
  const dims wanted = merged_shape(views.a.shape(), views.b.shape(), options.axis);
  require(views.out.shape() == wanted, "out has shape ", views.out.shape(), ", but a of shape ",
          views.a.shape(), " and b of shape ", views.b.shape(), " give ", wanted);
  if (views.values_out != nullptr) {
    check_same_type(a_values, b_values);
    check_same_type(a_values, values_out);
    check_same_shape(a, a_values);
    check_same_shape(b, b_values);
    check_same_shape(out, values_out);
  }
  const checked_call checked(q, {a, b, a_values, b_values},
                             {{out.name, out.view}, {values_out.name, values_out.view}});
  if (views.out.empty()) return;
  const int axis = checked_axis(options.axis, wanted.size());
  execute(checked, [&](plan& launches) { plan_merge(launches, views, axis, order); });
}

}  // namespace

void merge(const queue& q, const any_view& a, const any_view& b, const any_view& out,
           const merge_options& options) {
  named("merge", [&] { run_merge(q, {a, b, out}, options); });
}

void merge_by_key(const queue& q, const any_view& a, const any_view& a_values, const any_view& b,
                  const any_view& b_values, const any_view& out, const any_view& values_out,
                  const merge_options& options) {
  named("merge_by_key", [&] { run_merge(q, {a, b, out, &a_values, &b_values, &values_out}, options); });
}

}  // namespace lanesort
