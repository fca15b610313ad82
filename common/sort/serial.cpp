#include "common/sort/serial.hpp"

#include <utility>

#include "common/order/ordering.hpp"
#include "common/sort/offsets.hpp"
#include "common/sort/partition.hpp"
#include "generated/serial_merge_kernel.hpp"
#include "generated/serial_presorted_kernel.hpp"
#include "generated/serial_segment_merge_kernel.hpp"
#include "generated/serial_segment_tiles_kernel.hpp"
#include "generated/serial_short_lanes_kernel.hpp"
#include "generated/serial_spans_kernel.hpp"
#include "generated/serial_tiles_kernel.hpp"

namespace lanesort::detail {
namespace {

constexpr kernel serial_tiles_kernel(serial_tiles_file);
constexpr kernel serial_merge_kernel(serial_merge_file);
constexpr kernel serial_short_lanes_kernel(serial_short_lanes_file);
constexpr kernel serial_presorted_kernel(serial_presorted_file);
constexpr kernel serial_spans_kernel(serial_spans_file);
constexpr kernel serial_segment_tiles_kernel(serial_segment_tiles_file);
constexpr kernel serial_segment_merge_kernel(serial_segment_merge_file);

// A slot holds a word, and then in turn a key and its payload.
u32 slot_bytes(const sort_task& task) { return std::max(word_bytes(task.key_bytes), carried_bytes(task)); }

u32 longest_tile(const device_profile& device, const sort_task& task) {
  return std::min(serial_sort_tunings[device.row].longest_tile, most_ordered(device, slot_bytes(task)));
}

// A lane has 2^result tiles: as few as fit, or more where cores would be idle.
u32 merge_pass_count(const device_profile& device, const sort_task& task) {
  u32 passes = log2_up(divide_up<u64>(task.length, longest_tile(device, task)));
  while (task.lanes << passes < device.compute_units &&
         task.length >> passes >= serial_sort_tunings[device.row].least_split)
    ++passes;
  return passes;
}

void plan_short_lanes(plan& out, const sort_task& task) {
  const serial_sort_tuning& tuning = serial_sort_tunings[out.device.row];
  const u32 tile = std::min(tuning.short_lanes_tile, longest_tile(out.device, task));
  const u32 batch = serial_batch(out.device, task.lanes, task.length, tuning.block_keys);
  const ordering_layout room = lay_out_ordering(tile, slot_bytes(task));
  const auto& [keys, values, keys_out, payload_out] = task.memory;
  out.add(serial_short_lanes_kernel, {task.key_parameter()},
          {divide_up<u64>(task.lanes, batch), 1, room.bytes},
          {task.operands, room, task.lanes, 0, tile, batch}, {keys, values, keys_out, payload_out});
}

}  // namespace

// A radix pass takes about as long as two merge passes, and the tiles as long as one more.
bool suits_serial_radix_sort(const device_profile& device, const sort_task& task) {
  const u32 digits = divide_up(task.end_bit - task.first_bit, sort_tunings[tuning_row::cpu].bucket_bits);
  return task.length > longest_tile(device, task) && 2 * digits <= merge_pass_count(device, task) + 1;
}

void plan_serial_radix_sort(plan& out, const sort_task& task) {
  const u32 piece = std::min(serial_sort_tunings[out.device.row].piece, longest_tile(out.device, task));
  const auto chunks = static_cast<u32>(divide_up<u64>(out.device.compute_units, task.lanes));
  const region trends = out.scratch(static_cast<i64>(task.lanes * chunks));
  sort_task rest = task;
  rest.lane_ends = out.scratch(static_cast<i64>(task.lanes * sizeof(u64)));
  const auto& [keys, values, keys_out, payload_out] = task.memory;
  for (const bool moves : {false, true}) {
    out.add(serial_presorted_kernel, {task.key_parameter()},
            {task.lanes * chunks, 1, (piece + 1) * slot_bytes(task)},
            {task.operands, divide_up<u64>(task.length, chunks), chunks, piece, task.in_place, moves},
            {keys, values, keys_out, payload_out, task.lane_ends, trends, rest.lane_ends});
  }
  plan_radix_sort(out, rest);
}

void plan_serial_sort(plan& out, const sort_task& task) {
  const serial_sort_tuning& tuning = serial_sort_tunings[out.device.row];
  if (task.length <= SHORT_LANE && task.lanes >= tuning.least_short_lanes && is_packed(task))
    return plan_short_lanes(out, task);
  const u32 passes = merge_pass_count(out.device, task);
  const auto tile = static_cast<u32>(divide_up(task.length, u64{1} << passes));

  // The steps alternate so that the one before the last writes scratch. A tile may be sorted in place.
  std::array<lane_storage, 2> sides{};
  if (passes > 0) sides[1] = scratch_for(out, task);
  if (passes > 1) sides[0] = outputs_as_scratch(out, task);
  const auto side = [&](u32 passes_left) {
    return passes_left == 0 ? outputs_of(task) : sides[passes_left % 2];
  };

  lane_storage from = inputs_of(task), to = side(passes);
  const u64 tiles = task.lanes << passes;
  const u32 batch = serial_batch(out.device, tiles, tile, tuning.block_keys);
  const ordering_layout tile_room = lay_out_ordering(tile, slot_bytes(task));
  out.add(serial_tiles_kernel, {task.key_parameter()}, {divide_up<u64>(tiles, batch), 1, tile_room.bytes},
          {operands_between(task, from, to), tile_room, tiles, passes, tile, batch},
          {from.keys, from.payload, to.keys, to.payload, task.lane_ends});

  const u32 piece = std::min(tuning.piece, tile);
  const u32 span =
      piece * serial_batch(out.device, task.lanes * task.length / piece, piece, tuning.block_keys);
  const auto spans = static_cast<u32>(divide_up<u64>(task.length, span));
  const ordering_layout room = lay_out_ordering(piece, slot_bytes(task));
  for (u32 pass = 0; pass < passes; ++pass) {
    from = std::exchange(to, side(passes - 1 - pass));
    out.add(serial_merge_kernel, {task.key_parameter()}, {task.lanes * spans, 1, room.bytes},
            {operands_between(task, from, to), room, u64{tile} << pass, spans, span, piece},
            {from.keys, from.payload, to.keys, to.payload, task.lane_ends});
  }
}

// The host never sees the offsets, so it launches the passes that one segment of all the keys would need.
void plan_serial_segments(plan& out, const sort_task& task, const segment_operands& operands,
                          const any_view& offsets) {
  const serial_sort_tuning& tuning = serial_sort_tunings[out.device.row];
  serial_segments_arguments arguments{.operands = operands, .offsets = list_of(offsets, task.length)};
  const auto tile = static_cast<u32>(std::min<u64>(longest_tile(out.device, task), task.length));
  arguments.tile = tile;
  arguments.piece = std::min(tuning.piece, tile);
  arguments.span =
      arguments.piece * serial_batch(out.device, task.length / arguments.piece, arguments.piece, tile);
  arguments.spans = divide_up<u64>(task.length, arguments.span);
  const u32 passes = log2_up(divide_up<u64>(task.length, tile));

  const region entries = out.scratch(static_cast<i64>((arguments.spans + 1) * sizeof(span_entry)));
  const lane_storage other = passes == 0 ? lane_storage{} : scratch_for(out, task);
  const auto& [keys, values, keys_out, values_out] = task.memory;
  out.add(serial_spans_kernel, {}, {1, 1}, arguments, {region_of(offsets), entries});

  arguments.room = lay_out_ordering(tile, slot_bytes(task));
  out.add(serial_segment_tiles_kernel, {task.key_parameter()}, {arguments.spans, 1, arguments.room.bytes},
          arguments,
          {keys, values, keys_out, values_out, other.keys, other.payload, region_of(offsets), entries});

  arguments.room = lay_out_ordering(arguments.piece, slot_bytes(task));
  for (; arguments.pass < passes; ++arguments.pass) {
    out.add(serial_segment_merge_kernel, {task.key_parameter()}, {arguments.spans, 1, arguments.room.bytes},
            arguments, {keys_out, values_out, other.keys, other.payload, entries});
  }
}

}  // namespace lanesort::detail
