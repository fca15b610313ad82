// Chooses a sort's algorithm, and stages the operands that it cannot work on where they lie.

#include "common/sort/sort.hpp"

#include <optional>

#include "common/copy.hpp"
#include "common/key_order.hpp"
#include "common/overlap.hpp"
#include "common/sort/counting.hpp"
#include "common/sort/task.hpp"

namespace lanesort::detail {
namespace {

using operand_views = std::array<const any_view*, MAX_OPERANDS>;
using planner = void (*)(plan&, const sort_task&);

planner choose_planner(const device_profile& device, const sort_task& task, sort_algorithm algorithm) {
  const sort_tuning& tuning = sort_tunings[device.row];
  if (algorithm == sort_algorithm::bitonic) return plan_bitonic_sort;
  if (algorithm == sort_algorithm::radix) return plan_radix_sort;
  if (task.length <= tuning.network_length) return plan_network_sort;
  if (suits_counting_sort(device, task)) return plan_counting_sort;
  if (task.length <= tile_capacity(device, task, tuning.lane_threads)) return plan_block_sort;
  return tuning.serial || task.end_bit - task.first_bit <= 16 ? plan_radix_sort : plan_sample_sort;
}

bool is_in_place(const any_view* input, const any_view* output) {
  return input != nullptr && output != nullptr && same_view(*input, *output);
}

// Over all axes, operands may differ in shape. A dense one takes any shape, so another sets it.
dims common_shape(const operand_views& operands) {
  for (const any_view* view : operands) {
    if (view != nullptr && !is_dense(*view)) return view->shape();
  }
  return operands[KEYS]->rank() == 0 ? dims{1} : operands[KEYS]->shape();
}

// Whether a planner needs, or is faster on, a dense copy of an operand with these strides.
bool needs_staging(planner chosen, const dims& shape, const dims& strides, axis_set lane, int operand) {
  if (chosen == plan_bitonic_sort) return operand == VALUES;  // It gathers them, perhaps in place.
  if (chosen == plan_network_sort && lane.count() == 1) return false;
  const layout alone = collapse(shape, {&strides}, lane);
  if (alone.lane_rank > 1) return true;
  // A block that walked a lane across a denser axis would use a sliver of each cache line.
  constexpr u64 many_lanes = 8;
  return chosen != plan_network_sort && lanes_are_denser(alone, 0) && alone.axis[1].extent >= many_lanes;
}

// Scratch of a view's shape that holds lane after lane.
any_view make_stage(plan& out, const any_view& view, dtype type, const axes& chosen) {
  const any_view dense = scratch_view(out, type, view.shape());
  const axis_set lane = checked_axes(chosen, view.rank());
  dims strides = view.shape();
  i64 stride = 1;
  for (const bool of_lane : {true, false}) {
    for (int axis = view.rank() - 1; axis >= 0; --axis) {
      if (lane[static_cast<std::size_t>(axis)] != of_lane) continue;
      strides[axis] = stride;
      stride *= view.shape()[axis];
    }
  }
  return dense.as_strided(view.shape(), strides);
}

}  // namespace

sort_task describe_task(const sort_views& views, const sort_options& options, axis_set lane) {
  const any_view& keys = *views.keys;
  const auto bytes = [](const any_view* view) {
    return view != nullptr ? static_cast<u32>(size_of(view->dtype())) : 0;
  };
  sort_task task{};
  task.key_bytes = bytes(&keys);
  task.first_bit = static_cast<u32>(options.bits.begin());
  task.end_bit = options.bits.whole() ? 8 * task.key_bytes : static_cast<u32>(options.bits.end());
  task.stable = views.payload_out != nullptr || task.end_bit - task.first_bit < 8 * task.key_bytes;
  task.operands.order = make_key_order(keys.dtype(), options.descending, options.nans,
                                       task.stable ? ties::by_position : ties::by_bits, options.bits);
  task.operands.value_bytes = bytes(views.values);
  task.operands.payload_bytes = bytes(views.payload_out);
  task.length = static_cast<u64>(lane_length(keys.shape(), lane));
  task.lanes = static_cast<u64>(keys.size()) / task.length;
  return task;
}

void plan_sort(plan& out, const sort_views& views, const sort_options& options) {
  sort_task task = describe_task(views, options, checked_axes(options.axis, views.keys->rank()));
  const planner chosen = choose_planner(out.device, task, options.algorithm);

  const operand_views operands{views.keys, views.values, views.keys_out, views.payload_out};
  const dims shape = options.axis.all() ? common_shape(operands) : views.keys->shape();
  const axis_set lane = checked_axes(options.axis, shape.size());
  std::array<std::optional<any_view>, MAX_OPERANDS> stages;
  std::array<dims, MAX_OPERANDS> strides;
  operand_strides present{};
  for (std::size_t k = 0; k < MAX_OPERANDS; ++k) {
    const any_view* view = operands[k];
    if (view == nullptr) continue;
    std::optional<dims> found = strides_as(*view, shape);
    if (!found || needs_staging(chosen, shape, *found, lane, static_cast<int>(k))) {
      // An output shares its input's stage, and is sorted in place there. Indices are staged as int32 where
      // they fit.
      const bool narrows = k == PAYLOAD_OUT && views.values == nullptr && task.length >> 31 == 0;
      const bool shares = k >= KEYS_OUT && chosen != plan_bitonic_sort && stages[k - KEYS_OUT].has_value();
      view = &stages[k].emplace(
          shares ? stages[k - KEYS_OUT]->reshape(view->shape())
                 : make_stage(out, *view, narrows ? dtype::int32 : view->dtype(), options.axis));
      if (narrows) task.operands.payload_bytes = 4;
      if (k < KEYS_OUT) plan_copy(out, *operands[k], *view);
      found = strides_as(*view, shape);
    }
    strides[k] = found.value();
    present[k] = &strides[k];
    task.memory[k] = region_of(*view);
  }
  task.in_place = (stages[KEYS] && stages[KEYS_OUT]) || (stages[VALUES] && stages[PAYLOAD_OUT]) ||
                  is_in_place(views.keys, views.keys_out) || is_in_place(views.values, views.payload_out);
  task.operands.shape = collapse(shape, present, lane);

  chosen(out, task);

  for (const std::size_t k : {KEYS_OUT, PAYLOAD_OUT}) {
    if (const std::optional<any_view>& stage = stages[k]) plan_copy(out, *stage, *operands[k]);
  }
}

}  // namespace lanesort::detail
