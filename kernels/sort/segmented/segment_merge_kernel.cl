// One pass of merging over the segments that have several tiles: each listed tile gets its part of the merge
// of two runs.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/sort/merged_tile.cl"
#include "kernels/sort/segmented/segments.cl"

// A tile of the merge of two runs that lie one after the other.
typedef struct {
  u32 count;  // 0 if the segment is sorted already
  u32 passes_left;
  run_pair pair;  // Its start counts from that of all keys.
} merged_tile;

FUNCTION merged_tile find_tile(const segment_tiles_arguments* a, __global const listed_tile* entries, u32 i) {
  const listed_tile listed = read_entry(a, entries, i);
  const u32 tile_length = a->list.tile_length;
  const u32 passes = merge_passes(listed.segment_length, tile_length);
  merged_tile found;
  found.count = a->pass < passes ? keys_in(listed, tile_length) : 0;
  found.passes_left = passes - a->pass;
  found.pair = pair_of_tile(listed.segment_length, tile_length, listed.index, a->pass);
  found.pair.start += listed.segment_start;
  return found;
}

FUNCTION records runs_of(const segment_operands* operands, sides both, merged_tile of) {
  return side_of(operands, both, of.passes_left, of.pair.start);
}

// How many keys of the first run come before a tile, or with `whole` before the next tile.
FUNCTION u64 path_of_tile(const segment_operands* operands, sides both, merged_tile of, bool whole) {
  if (of.count == 0) return 0;
  return taken_from_first(&operands->order, runs_of(operands, both, of), of.pair,
                          of.pair.skipped + (whole ? of.count : 0));
}

typedef struct {
  __global key_bits* keys_out;
  __global u8* values_out;
  __global key_bits* other_keys;
  __global u8* other_values;
  __global const u32* counters;
  __global const listed_tile* entries;
} segment_merge_buffers;

enum { WAITS_ITSELF };

FUNCTION void run(const segment_tiles_arguments* a, segment_merge_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const segment_operands* operands = &a->operands;
  const sides both = {buffers.keys_out, buffers.values_out, buffers.other_keys, buffers.other_values};
  __local u64* paths = (__local u64*)shared;
  const u32 listed = a->pass < buffers.counters[MOST_PASSES] ? buffers.counters[a->list_index] : 0;

  // The list was written before the previous launch, so the first tile is found without waiting for that.
  merged_tile of = {0, 0, {0, 0, 0, 0}};
  if (block_index() < listed) of = find_tile(a, buffers.entries, block_index());
  wait_for_previous_launch();

  for (u32 turn = 0;; ++turn) {
    const u32 i = block_index() + turn * grid_blocks();
    block_barrier();
    if (i >= listed) break;

    // Find where the block's only tile starts and ends in its first run, or else where its next few do, with
    // a thread for each end.
    const u32 searched = i + thread_index() / 2 * grid_blocks();
    if (listed <= grid_blocks()) {
      find_tile_paths(&operands->order, runs_of(operands, both, of), of.pair, of.count, paths);
    } else if (turn % SEARCHED_TILES == 0 && thread_index() < 2 * SEARCHED_TILES && searched < listed) {
      paths[thread_index()] =
          path_of_tile(operands, both, find_tile(a, buffers.entries, searched), thread_index() % 2 != 0);
    }
    block_barrier();

    // Load, merge and store.
    if (turn != 0) of = find_tile(a, buffers.entries, i);
    merge_tile(&operands->order, runs_of(operands, both, of), of.pair, of.count,
               paths + turn % SEARCHED_TILES * 2,
               side_of(operands, both, of.passes_left - 1, of.pair.start + of.pair.skipped), shared);
  }
}
