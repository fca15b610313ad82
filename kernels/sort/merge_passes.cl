// Sorted tiles are merged in passes. Pass p joins runs of 2^p tiles in pairs, and a block makes one tile of a
// pair's merge.

#include "kernels/base/integers.h"

FUNCTION u32 merge_passes(u64 length, u32 tile_length) {
  return length <= tile_length ? 0 : 32 - clz((u32)((length - 1) / tile_length));
}

// Two runs that lie one after the other, and a tile of their merge.
typedef struct {
  u64 start;
  u64 first_length;
  u64 second_length;  // 0 if the first run has no partner
  u64 skipped;        // the merged keys before the tile
} run_pair;

FUNCTION run_pair pair_of_tile(u64 length, u32 tile_length, u32 tile, u32 pass) {
  const u32 in_pair = tile & ((2u << pass) - 1);
  run_pair found;
  found.start = (u64)(tile - in_pair) * tile_length;
  found.first_length = min(length - found.start, (u64)tile_length << pass);
  found.second_length = min(length - found.start - found.first_length, found.first_length);
  found.skipped = (u64)in_pair * tile_length;
  return found;
}

// How many keys lie in memory between those that a tile takes from the first run and those from the second.
// The first run gave `before` keys to earlier tiles, and gives `taken` to this one.
FUNCTION u64 gap_between_runs(run_pair pair, u64 before, u32 taken) {
  return (pair.first_length - before - taken) + (pair.skipped - before);
}
