#pragma once

// A bitonic network over the registers of a team: a power of two of threads, of one warp, with ITEMS items
// each.

#include "thread_sort.cl"
#include "warp.cl"

// Gets the items of the thread whose index differs by `mask`. Only the portable form uses `exchange`, which
// has room for the block's items.
FUNCTION void swap_items(item* theirs, const item* mine, u32 mask, __local item* exchange) {
#if NATIVE_WARPS
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    UNROLL for (int i = 0; i < LIMBS; ++i) theirs[j].limb[i] =
        native_shuffle(mine[j].limb[i], thread_index() ^ mask);
  }
#else
  UNROLL for (int j = 0; j < ITEMS; ++j) exchange[j * block_threads() + thread_index()] = mine[j];
  block_barrier();
  UNROLL for (int j = 0; j < ITEMS; ++j) theirs[j] = exchange[j * block_threads() + (thread_index() ^ mask)];
  block_barrier();
#endif
}

// Afterwards member m of a team holds the items of ranks m * ITEMS and up.
FUNCTION void sort_team(item* items, u32 members, __local item* exchange) {
  sort_registers(items, ITEMS);
  ROLLED for (u32 run = 1; run < members; run *= 2) {
    // Comparing two sorted runs from opposite ends leaves two bitonic ones.
    item theirs[ITEMS];
    swap_items(theirs, items, 2 * run - 1, exchange);
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      items[j] = lesser_or_greater(items[j], theirs[ITEMS - 1 - j], (thread_index() & run) != 0);
    }
    ROLLED for (u32 distance = run / 2; distance > 0; distance /= 2) {
      swap_items(theirs, items, distance, exchange);
      UNROLL for (int j = 0; j < ITEMS; ++j) {
        items[j] = lesser_or_greater(items[j], theirs[j], (thread_index() & distance) != 0);
      }
    }
    sort_bitonic(items, ITEMS);
  }
}
