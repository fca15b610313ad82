#pragma once

// The shared memory of tiles.

#include "kernels/base/integers.h"

BEGIN_COMMON

// For `sort_tile` and the stores of tile_io.cl. A slot holds first an item and later a key and its value, so
// `bytes_a_key` is the larger of those two sizes. The merge reads one item past the tile.
COMMON_FUNCTION u32 tile_bytes(u32 threads, u32 items, u32 bytes_a_key) {
  return threads * items * bytes_a_key + 16;
}

// Leaves a gap after every 32 elements, so that threads that each take a few neighbouring elements hit
// different banks.
COMMON_FUNCTION u32 padded_slot(u32 index) { return index + index / WARP; }

END_COMMON
