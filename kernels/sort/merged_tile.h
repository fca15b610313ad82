#pragma once

#include "kernels/base/integers.h"

BEGIN_COMMON

// Where the arrays of `merge_tile` start in shared memory, after the merge paths of some tiles.
typedef struct {
  u32 values, keys, origins, bytes;
} merged_tile_layout;

// The paths of this many tiles, two for each, can be searched at once by the threads of one warp.
enum { SEARCHED_TILES = WARP / 2 };

COMMON_FUNCTION merged_tile_layout lay_out_merged_tile(u32 tile, u32 key_bytes, u32 value_bytes) {
  merged_tile_layout at = {0, 0, 0, 2 * SEARCHED_TILES * 8};
  at.values = next_array(&at.bytes, tile * value_bytes);
  at.keys = next_array(&at.bytes, tile * key_bytes);
  at.origins = next_array(&at.bytes, tile * 2);
  return at;
}

END_COMMON
