#pragma once

// Sorts a tile on the chip. Scattering the keys to as many bins as there are keys leaves each near its place,
// so that two small networks finish. Data that crowds a bin is merge sorted instead. Parameters: KEY_BYTES,
// STABLE, ITEMS. Shared memory: block_threads() * ITEMS + 1 items.

#include "linear_map.cl"
#include "stripes.cl"
#include "tile_merge.cl"
#include "word_range.cl"

// Each round of sort_windows and merge_seams moves an item by up to a window.
enum { SEAM_ROUNDS = 3, CROWDED_BIN = 2 * ITEMS };

FUNCTION void clear_bins(__local u32* bins, u32 windows) {
  if (thread_index() < windows) {
    UNROLL for (int j = 0; j < ITEMS; ++j) bins[thread_index() * ITEMS + j] = 0;
  }
}

// Counts the keys into cleared bins and leaves where each bin starts, and `count` after the last. Returns
// whether a bin is crowded.
FUNCTION bool find_bin_starts(__local u32* bins, const u32* bin, u32 count, u32 windows, __local u32* spare) {
  FOR_EACH_HELD(count, atomic_inc(&bins[bin[j]]));
  block_barrier();

  __local u32* mine = bins + thread_index() * ITEMS;
  u32 sum = 0;
  u32 most = 0;
  if (thread_index() < windows) {
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      sum += mine[j];
      most = max(most, mine[j]);
    }
  }
  u32 start = block_exclusive_sum(sum, spare);
  if (thread_index() < windows) {
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      const u32 size = mine[j];
      mine[j] = start;
      start += size;
    }
  }
  if (thread_index() == 0) bins[windows * ITEMS] = count;
  return block_any(most > CROWDED_BIN, spare);
}

// The word's rank, as far as the starts of coarse bins tell it.
FUNCTION u32 interpolated_rank(__local const u32* starts, u32 bin, u32 fraction) {
  return starts[bin] + mul_hi(fraction, starts[bin + 1] - starts[bin]);
}

// Finds each key a slot in its bin. Returns false, with no slots, if that would not bring the keys near their
// places. Without STABLE a crowded bin may well hold equal items, which are in order however they lie.
FUNCTION bool find_slots(u32* slot, const word* words, word_range range, u32 count, bool equalise,
                         __local u32* bins, __local u32* spare) {
  const u32 windows = (count + ITEMS - 1) / ITEMS;
  const linear_map map = make_linear_map(range.low, range.high, windows * ITEMS);
  UNROLL for (int j = 0; j < ITEMS; ++j) slot[j] = bin_of(map, words[j]);
  bool crowded = find_bin_starts(bins, slot, count, windows, spare);
  if (equalise && crowded) {
    FOR_EACH_HELD(count, slot[j] = interpolated_rank(bins, slot[j], fraction_of(map, words[j])));
    block_barrier();
    clear_bins(bins, windows);
    block_barrier();
    crowded = find_bin_starts(bins, slot, count, windows, spare);
  }
  if (STABLE && crowded) return false;
  FOR_EACH_HELD(count, slot[j] = atomic_inc(&bins[slot[j]]));
  return true;
}

// Sorts the `count` words that the block holds in stripes. Afterwards tile[0, count) holds their items in
// order, for every thread to read. There must have been a barrier since `tile` and `spare` were last used.
// `equalise` pays for a second count where the words are not spread evenly over their range.
FUNCTION void sort_tile(const word* words, u32 count, bool equalise, __local item* tile, __local u32* spare) {
  const u32 windows = (count + ITEMS - 1) / ITEMS;
  __local u32* bins = (__local u32*)tile;
  clear_bins(bins, windows);

  word_range range = {~(word)0, 0};
  FOR_EACH_HELD(count, (range.low = min(range.low, words[j]), range.high = max(range.high, words[j])));
  range = block_range(range, spare);

  // Scatter to the bins, whose counters the items then overwrite, and pad the last window.
  bool sorted = range.low == range.high;
  bool binned = false;
  u32 slot[ITEMS];
  if (!sorted) binned = find_slots(slot, words, range, count, equalise, bins, spare);
  if (!binned) {
    UNROLL for (int j = 0; j < ITEMS; ++j) slot[j] = first_in_stripe() + j * WARP;
  }
  block_barrier();
  FOR_EACH_HELD(count, tile[slot[j]] = make_item(words[j], first_in_stripe() + j * WARP));
  if (count + thread_index() < windows * ITEMS) tile[count + thread_index()] = last_item();
  block_barrier();

  for (int rounds_left = binned ? SEAM_ROUNDS : 0; !sorted; --rounds_left) {
    sort_windows(tile, windows);
    if (rounds_left == 0) break;
    sorted = merge_seams(tile, windows, spare);
  }
  if (!sorted) merge_all_windows(tile, windows);
}
