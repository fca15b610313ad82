// Finds the merge path between each two tiles of a `merge`. A thread takes one.

#pragma parameters KEY_BYTES

#include "kernels/sort/merge/merged_lanes.cl"

FUNCTION void run(const merge_arguments* a, merge_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const u32 number = block_index() * block_threads() + thread_index(), lane = number / (a->tiles - 1);
  if (lane >= a->lanes) return;
  const merged_lanes lanes = find_merged_lanes(a, buffers, lane);
  const u64 merged = (u64)(number - lane * (a->tiles - 1) + 1) * a->tile, both = lanes.a_length + merged;
  const u64 low = merged - min(merged, lanes.length - lanes.a_length), high = min(merged, lanes.a_length);

  // The first steps probe only at whole tiles. All threads then read the same few keys, which stay in the
  // cache.
  u64 tiles = (low + a->tile - 1) / a->tile;
  BISECT(u64, tiles, (high + a->tile - 1) / a->tile, is_merged_by_lanes(lanes, both, probe * a->tile));
  u64 path = max(low, tiles == 0 ? 0 : (tiles - 1) * a->tile + 1);
  BISECT(u64, path, min(high, tiles * a->tile), is_merged_by_lanes(lanes, both, probe));
  buffers.paths[number] = path;
}
