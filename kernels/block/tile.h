#pragma once

// The shared memory of tiles.

#include "kernels/base/integers.h"

BEGIN_COMMON

// For `sort_tile`, where a key takes this many bytes: those of its item, or later those of itself and its
// value. The merge reads one item past the tile.
COMMON_FUNCTION u32 tile_bytes(u32 threads, u32 items, u32 bytes_a_key) {
  return threads * items * bytes_a_key + 16;
}

// A gap after every 32 elements puts the threads' runs of neighbouring elements in different banks.
COMMON_FUNCTION u32 padded_slot(u32 index) { return index + index / WARP; }

END_COMMON
