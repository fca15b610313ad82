// Comparison sorts of a tile in shared memory. Window t is the ITEMS items from t * ITEMS on, and is thread
// t's. ITEMS is a power of two plus one: being odd, it keeps a warp's windows in different banks.

#pragma parameters KEY_BYTES WITH_POSITIONS AS_DOUBLE ITEMS

#include "kernels/block/vote.cl"
#include "kernels/thread/networks.cl"

// Sorts each of the first `windows` windows by itself. It ends with a barrier.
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

// A seam is where two sorted windows meet. Merges the two half windows at each seam. Returns whether that
// sorted the tile, which it does if no item was more than half a window from its place.
FUNCTION bool merge_seams(__local item* tile, u32 windows, __local u32* exchange) {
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
  return !block_any(unsorted, exchange);
}

typedef __local const item* item_array;

FUNCTION item item_in_tile(item_array tile, u32 index) { return read_item(tile + index); }

#pragma instantiate "kernels/thread/merge.cl" as items with INDEX = u32, ELEMENT = item, RUNS = item_array, \
                                                            READ = item_in_tile, LESS = item_less,          \
                                                            CHOOSE = choose

// The ITEMS items from `skipped` on of the merge of the runs [first, middle) and [middle, end).
FUNCTION void merge_window(item* merged, item_array tile, u32 first, u32 middle, u32 end, u32 skipped) {
  merge_cursor_items at = start_merge_items(tile, first, middle, end, skipped);
  UNROLL for (int j = 0; j < ITEMS; ++j) merge_next_items(tile, &at, middle, end, &merged[j]);
}

// Whether merging the sorted runs that meet at window `middle` changes this thread's window, which is in one
// of them.
FUNCTION bool merge_reaches_window(item_array tile, u32 middle) {
  const u32 t = thread_index();
  return item_less(read_item(tile + max(t, middle) * ITEMS),
                   read_item(tile + min(t + 1, middle) * ITEMS - 1));
}

// Merges sorted windows into one run, whatever they hold. It is the faster the nearer the items lie to their
// places. The tile has room for one item after the last window.
FUNCTION void merge_all_windows(__local item* tile, u32 windows) {
  const u32 t = thread_index();
  for (u32 width = 1;; width *= 2) {
    block_barrier();
    if (width >= windows) break;
    const u32 first = t & ~(2 * width - 1), middle = first + width;
    const bool changes = max(t, middle) < windows && merge_reaches_window(tile, middle);
    // Left unset where a window stays, the items would occupy their registers all through a loop over tiles.
    item merged[ITEMS];
    UNROLL for (int j = 0; j < ITEMS; ++j) merged[j] = make_item(0, 0);
    if (changes) {
      merge_window(merged, tile, first * ITEMS, middle * ITEMS, min(middle + width, windows) * ITEMS,
                   (t - first) * ITEMS);
    }
    block_barrier();
    if (changes) {
      UNROLL for (int j = 0; j < ITEMS; ++j) tile[t * ITEMS + j] = merged[j];
    }
  }
}
