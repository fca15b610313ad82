#pragma once

// Comparison sorts of a tile in shared memory. Window t is the ITEMS items from t * ITEMS on, and is thread
// t's. ITEMS is a power of two plus one: being odd, it keeps a warp's windows in different banks.

#include "block.cl"
#include "thread_sort.cl"

FUNCTION void sort_windows(__local item* tile, u32 windows) {
  if (thread_index() < windows) {
    __local item* window = tile + thread_index() * ITEMS;
    item items[ITEMS];
    UNROLL for (int j = 0; j < ITEMS; ++j) items[j] = read_item(window + j);
    sort_registers(items, ITEMS);
    UNROLL for (int j = 0; j < ITEMS; ++j) window[j] = items[j];
  }
  block_barrier();
}

// Merges the half windows on the two sides of each seam between sorted windows. Returns whether that sorted
// the tile, which it does if no item was more than half a window from its place.
FUNCTION bool merge_seams(__local item* tile, u32 windows, __local u32* spare) {
  __local item* middle = tile + thread_index() * ITEMS + ITEMS / 2;  // the one item that no seam takes
  if (thread_index() + 1 < windows) {
    item items[ITEMS - 1];
    UNROLL for (int j = 0; j < ITEMS - 1; ++j) items[j] = read_item(middle + 1 + j);
    merge_halves(items, ITEMS - 1);
    UNROLL for (int j = 0; j < ITEMS - 1; ++j) middle[1 + j] = items[j];
  }
  block_barrier();
  const bool unsorted =
      thread_index() < windows && (item_less(middle[0], middle[-1]) || item_less(middle[1], middle[0]));
  return !block_any(unsorted, spare);
}

// The ITEMS items from `skipped` on of the merge of the runs [a, middle) and [middle, end).
// It may read, and then ignores, the item at `end`.
FUNCTION void merge_window(item* merged, __local const item* tile, u32 a, u32 middle, u32 end, u32 skipped) {
  u32 low = a + skipped - min(skipped, end - middle);
  u32 high = min(a + skipped, middle);
  const u32 sum = a + middle + skipped;  // of the two runs' cursors
  while (low < high) {
    const u32 probe = (low + high) / 2;
    if (item_less(read_item(tile + sum - 1 - probe), read_item(tile + probe))) {
      high = probe;
    } else {
      low = probe + 1;
    }
  }
  a = low;
  u32 b = sum - low;
  item first = tile[a];
  item second = tile[b];
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    const bool take_second = (b < end) & ((a >= middle) | item_less(second, first));
    merged[j] = choose(take_second, second, first);
    const item next = read_item(tile + (take_second ? ++b : ++a));
    first = choose(take_second, first, next);
    second = choose(take_second, next, second);
  }
}

// Merges sorted windows into one run, whatever they hold. The tile has room for one item after the last
// window.
FUNCTION void merge_all_windows(__local item* tile, u32 windows) {
  const u32 t = thread_index();
  for (u32 width = 1;; width *= 2) {
    block_barrier();
    if (width >= windows) break;
    const u32 first = t & ~(2 * width - 1);
    item merged[ITEMS];
    if (t < windows) {
      merge_window(merged, tile, first * ITEMS, min(first + width, windows) * ITEMS,
                   min(first + 2 * width, windows) * ITEMS, (t - first) * ITEMS);
    }
    block_barrier();
    if (t < windows) {
      UNROLL for (int j = 0; j < ITEMS; ++j) tile[t * ITEMS + j] = merged[j];
    }
  }
}
