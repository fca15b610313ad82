// Chooses a sort's algorithm, and stages the operands that it cannot work on where they lie.

#include "common/sort/sort.hpp"

#include <optional>

#include "common/elementwise/clear_counters.hpp"
#include "common/elementwise/copy.hpp"
#include "common/elementwise/lengths.hpp"
#include "common/layout/overlap.hpp"
#include "common/layout/shapes.hpp"
#include "common/order/key_order.hpp"
#include "common/sort/counting.hpp"
#include "common/sort/cub_sort.hpp"
#include "common/sort/partition.hpp"
#include "common/sort/regular_sort.hpp"
#include "common/sort/serial.hpp"
#include "common/sort/task.hpp"

namespace lanesort::detail {
namespace {

using operand_views = std::array<const any_view*, MAX_OPERANDS>;

// An algorithm, and what it asks of its operands.
struct sort_method {
  void (*planner)(plan&, const sort_task&);
  bool takes_any_lane = false;    // whatever strides its axes have
  bool suits_outer_axes = false;  // its accesses coalesce where neighbouring lanes are neighbours in memory
  bool gathers_values = false;    // from a dense copy, which its outputs must leave alone
};

// It takes two launches in all, where the other takes two or three for each pass. But its passes are slower.
bool suits_listed_radix_sort(const device_profile& device, const sort_task& task) {
  const u32 passes = divide_up(task.end_bit - task.first_bit, 8U);
  const u64 bytes = passes * task.lanes * task.length * (task.key_bytes + carried_bytes(task));
  return device.has_forward_progress && !device.has_quick_launches && !task.lane_ends && passes >= 4 &&
         task.lanes <= device.compute_units &&
         bytes <= u64{sort_tunings[device.row].listed_radix_bytes} * device.compute_units;
}

void plan_fastest_radix_sort(plan& out, const sort_task& task) {
  if (suits_cub_sort(out.device, task)) return plan_cub_sort(out, task);
  (suits_listed_radix_sort(out.device, task) ? plan_listed_radix_sort : plan_radix_sort)(out, task);
}

constexpr sort_method bitonic_sort{
    .planner = plan_bitonic_sort, .takes_any_lane = true, .suits_outer_axes = true, .gathers_values = true};
constexpr sort_method rank_sort{.planner = plan_rank_sort, .suits_outer_axes = true};
constexpr sort_method network_sort{.planner = plan_network_sort, .suits_outer_axes = true};
constexpr sort_method block_sort{plan_block_sort};
constexpr sort_method sort_in_two_parts{plan_sort_in_two_parts};
constexpr sort_method counting_sort{plan_counting_sort};
constexpr sort_method radix_sort{plan_fastest_radix_sort};
constexpr sort_method regular_sort{plan_regular_sort};
constexpr sort_method sample_sort{plan_sample_sort};
constexpr sort_method serial_radix_sort{plan_serial_radix_sort};
constexpr sort_method serial_sort{.planner = plan_serial_sort, .suits_outer_axes = true};

// Whether small tiles would leave a small sample sort so little room that the radix sort is as fast.
bool has_cramped_buckets(const device_profile& device, const sort_task& task, u64 tile) {
  const sort_tuning& tuning = sort_tunings[device.row];
  return tile <= tuning.small_tile && 3 * task.length > tile << tuning.bucket_bits && task.stable &&
         task.key_bytes == 4 && carried_bytes(task) <= 4 &&
         task.lanes * task.length <= u64{tuning.small_radix_keys} * device.compute_units;
}

const sort_method& choose_method(const device_profile& device, const sort_task& task,
                                 const sort_options& options) {
  const sort_tuning& tuning = sort_tunings[device.row];
  if (options.algorithm == sort_algorithm::bitonic) return bitonic_sort;
  if (options.algorithm == sort_algorithm::radix) return radix_sort;
  if (suits_rank_sort(device, task) && !runs_serially(device)) return rank_sort;
  if (task.length <= tuning.network_length && !runs_serially(device)) return network_sort;
  if (!options.lengths && suits_counting_sort(device, task)) return counting_sort;
  if (runs_serially(device)) return suits_serial_radix_sort(device, task) ? serial_radix_sort : serial_sort;

  // One radix pass gives a few lanes to many blocks, which end sooner than a large one.
  const u64 tile = tile_capacity(device, task, tuning.lane_threads);
  const bool one_pass = task.end_bit - task.first_bit <= 8;
  if (one_pass && device.has_quick_launches && 4 * task.lanes <= device.compute_units &&
      task.length > tuning.spread_length)
    return radix_sort;
  if (!options.lengths && !one_pass && suits_regular_sort(device, task, tile)) return regular_sort;
  if (task.length <= tile) return block_sort;

  // With fewer lanes than compute units, the search for the parts' merge paths would take too long.
  const bool may_split =
      tile <= tuning.two_part_tile &&
      task.lanes >= (tile > tuning.quickly_sorted_tile ? 4 : 1) * u64{device.compute_units} &&
      !options.lengths;
  if (may_split && task.length <= 2 * tile && !one_pass && !tuning.serial) return sort_in_two_parts;
  if (has_cramped_buckets(device, task, tile)) return radix_sort;
  return tuning.serial || task.end_bit - task.first_bit <= 16 ? radix_sort : sample_sort;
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

// Whether a method needs, or is faster on, a dense copy of an operand with these strides. A copy that stops
// at the lanes' lengths does not transpose, and so would gain no speed.
bool needs_staging(const sort_tuning& tuning, const sort_method& method, const sort_task& task,
                   const dims& shape, const dims& strides, axis_set lane, int operand, bool has_lengths) {
  if (method.gathers_values && operand == VALUES) return true;
  if (method.suits_outer_axes && (method.takes_any_lane || lane.count() == 1)) return false;
  const layout alone = collapse(shape, {&strides}, lane);
  if (alone.lane_rank > 1 && !method.takes_any_lane) return true;
  // A block that walked a lane across a denser axis would use a sliver of each cache line.
  if (has_lengths || method.suits_outer_axes || !lanes_are_denser(alone, 0)) return false;
  if ((task.lanes + 16) * task.length <= tuning.most_unstaged_keys) return false;
  // With few lanes side by side, that costs more than the copies only if they are long. It never does with
  // two, unless their keys are narrow.
  constexpr u64 many_lanes = 8;
  const u64 neighbours = alone.axis[1].extent, tolerated = task.key_bytes > 2 ? 2 : 1;
  return neighbours >= many_lanes ||
         (neighbours - std::min(neighbours, tolerated)) * neighbours * task.length >= tuning.staged_keys;
}

// Many lanes of one key are only copied, unless their indices could not be cleared in one stretch.
bool suits_copies(const device_profile& device, const sort_task& task, const sort_views& views,
                  const sort_options& options) {
  return task.length == 1 && task.lanes >= sort_tunings[device.row].least_copied_lanes && !options.lengths &&
         (views.payload_out == nullptr || views.values != nullptr || is_dense(*views.payload_out));
}

void plan_copies(plan& out, const sort_views& views) {
  if (views.keys_out != nullptr) plan_copy(out, *views.keys, *views.keys_out);
  if (views.values != nullptr) {
    plan_copy(out, *views.values, *views.payload_out);
  } else if (const any_view* indices = views.payload_out) {
    plan_clear_counters(out, region_of(*indices),
                        static_cast<u64>(indices->size() * size_of(indices->dtype()) / 4));
  }
}

}  // namespace

any_view staging_buffer(plan& out, const any_view& view, dtype type, const axes& chosen) {
  const any_view dense = out.scratch_view(type, view.shape());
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
  const scratch_scope scope(out);
  sort_task task = describe_task(views, options, checked_axes(options.axis, views.keys->rank()));
  if (suits_copies(out.device, task, views, options)) return plan_copies(out, views);
  const sort_method& chosen = choose_method(out.device, task, options);

  const operand_views operands{views.keys, views.values, views.keys_out, views.payload_out};
  const dims shape = options.axis.all() ? common_shape(operands) : views.keys->shape();
  const axis_set lane = checked_axes(options.axis, shape.size());
  const bool has_lengths = options.lengths.has_value();
  const auto copy = [&](const any_view& from, const any_view& to) {
    if (!has_lengths) return plan_copy(out, from, to);
    plan_copy_prefixes(out, from, to, checked_axes(options.axis, from.rank()), *options.lengths);
  };
  std::array<std::optional<any_view>, MAX_OPERANDS> staged;
  std::array<dims, MAX_OPERANDS> strides;
  operand_strides present{};
  for (std::size_t k = 0; k < MAX_OPERANDS; ++k) {
    const any_view* view = operands[k];
    if (view == nullptr) continue;
    std::optional<dims> found = strides_as(*view, shape);
    if (!found || needs_staging(sort_tunings[out.device.row], chosen, task, shape, *found, lane,
                                static_cast<int>(k), has_lengths)) {
      // An output reuses its input's staging buffer, and is sorted in place there. Indices are staged as
      // int32 where they fit.
      const bool narrows =
          k == PAYLOAD_OUT && views.values == nullptr && task.length >> 31 == 0 && !has_lengths;
      const bool reuses = k >= KEYS_OUT && !chosen.gathers_values && staged[k - KEYS_OUT].has_value();
      view = &staged[k].emplace(
          reuses ? staged[k - KEYS_OUT]->reshape(view->shape())
                 : staging_buffer(out, *view, narrows ? dtype::int32 : view->dtype(), options.axis));
      if (narrows) task.operands.payload_bytes = 4;
      if (k < KEYS_OUT) copy(*operands[k], *view);
      found = strides_as(*view, shape);
    }
    strides[k] = found.value();
    present[k] = &strides[k];
    task.memory[k] = region_of(*view);
    if (k == KEYS && has_lengths)
      task.lane_ends = plan_lane_ends(out, view->as_strided(shape, strides[k]), lane, *options.lengths);
  }
  task.in_place = (staged[KEYS] && staged[KEYS_OUT]) || (staged[VALUES] && staged[PAYLOAD_OUT]) ||
                  is_in_place(views.keys, views.keys_out) || is_in_place(views.values, views.payload_out);
  task.operands.shape = collapse(shape, present, lane);

  chosen.planner(out, task);

  for (const std::size_t k : {KEYS_OUT, PAYLOAD_OUT}) {
    if (const std::optional<any_view>& buffer = staged[k]) copy(*buffer, *operands[k]);
  }
}

}  // namespace lanesort::detail
