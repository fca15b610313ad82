#pragma once

// How a block holds a tile in registers: each warp has a run of WARP * ITEMS elements, and item j of a thread
// is element `first_in_stripe() + j * WARP`. So accesses coalesce, and (warp, item, thread) is the tile's
// order. Parameters: KEY_BYTES, ITEMS.

#include "key_order.cl"
#include "warp.cl"

FUNCTION u32 first_in_stripe() { return warp_index() * (WARP * ITEMS) + index_in_warp(); }

// Whether item j of this thread is among a tile's first `count` elements.
FUNCTION bool holds(int j, u32 count) { return j * WARP < (i32)(count - first_in_stripe()); }

// Runs `statement` for each item `j` that this thread holds. Only one warp of a tile has to test each item.
#define FOR_EACH_HELD(count, statement)                   \
  if (holds(ITEMS - 1, count)) {                          \
    UNROLL for (int j = 0; j < ITEMS; ++j) { statement; } \
  } else if (holds(0, count)) {                           \
    UNROLL for (int j = 0; j < ITEMS - 1; ++j) {          \
      if (holds(j, count)) {                              \
        statement;                                        \
      }                                                   \
    }                                                     \
  }

// Items that the thread does not hold become 0.
FUNCTION void load_stripe(word* keys, __global const key_bits* tile, i64 stride, u32 count) {
  __global const key_bits* first = tile + first_in_stripe() * stride;
  if (stride == 1 && holds(ITEMS - 1, count)) {
    UNROLL for (int j = 0; j < ITEMS; ++j) keys[j] = first[j * WARP];
  } else {
    UNROLL for (int j = 0; j < ITEMS; ++j) keys[j] = holds(j, count) ? first[j * WARP * stride] : 0;
  }
}
