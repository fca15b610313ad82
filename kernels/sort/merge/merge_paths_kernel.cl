// A thread finds the merge path at one boundary between two tiles of a `merge`: how many of the keys before
// the boundary come from the first lane.

#pragma parameters KEY_BYTES

#include "kernels/sort/merge/merged_lanes.cl"

// The path is one of the indices from `low` to `high`.
typedef struct {
  u64 low;
  u64 high;
} path_range;

// How far the second lane's word lies above the first's, for the pair of keys that a probe compares. It falls
// through 0 at the path. `both` is the first lane's length plus the number of keys before the boundary.
FUNCTION float lead_at(merged_lanes lanes, u64 both, u64 probe) {
  const word first = word_in_lanes(lanes, probe), second = word_in_lanes(lanes, both - 1 - probe);
  return second >= first ? (float)(second - first) : -(float)(first - second);
}

// Probes on both sides of where the path would be if the words rose evenly. Each probe is a trip to memory,
// and where the guess is good these two replace many of a binary search.
FUNCTION void guess_path(path_range* range, merged_lanes lanes, u64 both, u32 margin) {
  const u32 size = (u32)(range->high - range->low);
  if (size <= 4 * margin) return;
  const float at_low = lead_at(lanes, both, range->low), at_high = lead_at(lanes, both, range->high - 1);
  const float share = at_low > 0 && at_high < 0 ? at_low / (at_low - at_high) : 0.5f;
  const u64 guess = range->low + min(max((u32)(share * (float)size), margin), size - 1 - margin);
  const bool after_first = is_merged_by_lanes(lanes, both, guess - margin);
  const bool after_second = is_merged_by_lanes(lanes, both, guess + margin);
  if (after_first) range->low = after_second ? guess + margin + 1 : guess - margin + 1;
  if (!after_first || !after_second) range->high = after_first ? guess + margin : guess - margin;
}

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
  path_range range = {max(low, tiles == 0 ? 0 : (tiles - 1) * a->tile + 1), min(high, tiles * a->tile)};

  // Guess twice, and end with a binary search. Among evenly spread keys, a guess is off by about half the
  // square root of the range.
  ROLLED for (u32 margin = 64; margin >= 8; margin /= 8) guess_path(&range, lanes, both, margin);
  BISECT(u64, range.low, range.high, is_merged_by_lanes(lanes, both, probe));
  buffers.paths[number] = range.low;
}
