// The host never sees the offsets, so it launches all that the longest possible segment would need. A launch
// that finds its list empty ends at once.

#include "common/sort/segmented.hpp"

#include "common/sort/offsets.hpp"
#include "common/sort/serial.hpp"

namespace lanesort::detail {
namespace {

class segmented_planner {
 public:
  segmented_planner(plan& out, const sort_task& task, const segment_operands& operands,
                    const any_view& offsets)
      : out_(out), task_(task), offsets_(offsets), tuning_(segmented_tunings[out.device.row]) {
    first_.operands = operands;
    first_.offsets = list_of(offsets, task.length);
    first_.team_sizes = tuning_.team_sizes;
  }

  void add_launches() {
    const u64 entries = choose_lists();
    counters_ = out_.scratch(SEGMENT_COUNTERS * sizeof(u32));
    entries_ = out_.scratch(static_cast<i64>(entries * sizeof(listed_tile)));
    add_short_segments();
    if (entries != 0) add_tiles_and_merges();
  }

 private:
  u32 merge_shared_bytes(u32 threads) const {
    return lay_out_merged_tile(threads * tile_items, task_.key_bytes, task_.operands.value_bytes).bytes;
  }

  // Each list's blocks are twice as large as those of the one before. Returns the entries of all lists.
  u64 choose_lists() {
    const u32 largest = tile_capacity(out_.device, task_,
                                      threads_that_fit(out_.device, tuning_.tile_threads, [&](u32 threads) {
                                        return merge_shared_bytes(threads);
                                      }));
    u64 entries = 0;
    u32 covered = u32{team_items} << (tuning_.team_sizes - 1);
    for (u32& count = first_.list_count; covered < std::min<u64>(task_.length, largest); ++count) {
      const u32 tile = std::min(u32{tile_items} * WARP << count, largest);
      u64 room = std::min(first_.offsets.segments, task_.length / (covered + 1));
      if (tile == largest) room += task_.length / tile;
      first_.lists[count] = {entries, static_cast<u32>(room), tile};
      entries += room;
      covered = tile;
    }
    return entries;
  }

  void add_short_segments() {
    const auto shared_bytes = [&](u32 threads) {
      return lay_out_short_segments(threads, team_items, task_.key_bytes, task_.stable,
                                    task_.operands.value_bytes, !out_.device.has_subgroups)
          .bytes;
    };
    const u32 threads = threads_that_fit(out_.device, tuning_.short_threads, shared_bytes);
    // More segments to a block fill more of its teams, but there must be blocks for the whole device.
    offset_list& list = first_.offsets;
    list.batch =
        static_cast<u32>(std::clamp<u64>(list.segments / blocks_to_fill(threads), 1, BLOCK_SEGMENTS));
    const u64 batches = divide_up<u64>(list.segments, list.batch);
    const region floors = plan_offset_floors(out_, list, offsets_, counters_, OFFSETS_DESCEND);
    const auto& [keys, values, keys_out, values_out] = task_.memory;
    out_.add(short_segments_kernel, on_chip_parameters(out_.device, task_, team_items),
             {batches, threads, shared_bytes(threads)}, first_,
             {.keys = keys,
              .values = values,
              .keys_out = keys_out,
              .values_out = values_out,
              .offsets = region_of(offsets_),
              .floors = floors,
              .counters = counters_,
              .entries = entries_},
             constants_of(task_.operands));
  }

  void add_tiles_and_merges() {
    const u32 last = first_.list_count - 1;
    const tile_list& longest = first_.lists[last];
    const u64 tiles = divide_up<u64>(task_.length, longest.tile_length);
    const u32 passes = log2_up(tiles);
    const auto merged = static_cast<i64>(passes == 0 ? 0 : task_.length);
    const region other_keys = out_.scratch(merged * task_.key_bytes);
    const region other_values = out_.scratch(merged * task_.operands.value_bytes);
    const auto& [keys, values, keys_out, values_out] = task_.memory;

    // In a call that leaves the device idle, the commonest keys get more threads for a tile.
    const u32 items =
        task_.key_bytes == 4 ? shape_tile(out_.device, task_, longest.tile_length, tiles).items : tile_items;

    // The longest tiles start first.
    for (u32 i = last + 1; i-- > 0;) {
      const tile_list& list = first_.lists[i];
      grid_shape grid = block_sort_grid(task_, list.room, list.tile_length, items);
      if (!out_.device.fragile_barriers) grid.blocks = std::min(grid.blocks, blocks_to_fill(grid.threads));
      out_.add(segment_tiles_kernel, on_chip_parameters(out_.device, task_, items), grid,
               {.operands = first_.operands,
                .list = list,
                .list_index = i,
                .follows_tiles = i != last,
                .precedes_tiles = i != 0},
               {.keys = keys,
                .values = values,
                .keys_out = keys_out,
                .values_out = values_out,
                .other_keys = other_keys,
                .other_values = other_values,
                .counters = counters_,
                .entries = entries_},
               constants_of(task_.operands));
    }
    grid_shape grid = block_sort_grid(task_, longest.room, longest.tile_length);
    grid.blocks = std::min(grid.blocks, blocks_to_fill(grid.threads));
    grid.shared_bytes = merge_shared_bytes(grid.threads);
    for (u32 pass = 0; pass < passes; ++pass) {
      out_.add(
          segment_merge_kernel, {task_.key_parameter(), tile_items}, grid,
          {.operands = first_.operands, .list = longest, .list_index = last, .pass = static_cast<u16>(pass)},
          {.keys_out = keys_out,
           .values_out = values_out,
           .other_keys = other_keys,
           .other_values = other_values,
           .counters = counters_,
           .entries = entries_},
          constants_of(task_.operands));
    }
  }

  u64 blocks_to_fill(u32 threads) const {
    return divide_up<u64>(u64{out_.device.compute_units} * tuning_.threads_a_unit, threads);
  }

  plan& out_;
  const sort_task& task_;
  const any_view& offsets_;
  const segmented_tuning& tuning_;
  short_segments_arguments first_{};
  region counters_;
  region entries_;
};

}  // namespace

void plan_segmented_sort(plan& out, const sort_views& views, const any_view& offsets,
                         const sort_options& options) {
  const scratch_scope scope(out);
  sort_task task = describe_task(views, options, axis_set{1});
  segment_operands operands{task.operands.order, {}, task.operands.value_bytes, 0};
  for (std::size_t k = 0;
       const any_view* view : {views.keys, views.values, views.keys_out, views.payload_out}) {
    if (view != nullptr) {
      operands.stride[k] = view->strides()[0];
      task.memory[k] = region_of(*view);
    }
    ++k;
  }
  if (runs_serially(out.device)) return plan_serial_segments(out, task, operands, offsets);
  segmented_planner(out, task, operands, offsets).add_launches();
}

}  // namespace lanesort::detail
