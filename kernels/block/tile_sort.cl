// Sorts a tile on the chip. Scattering the keys to as many bins as there are keys leaves each near its place,
// so that sorting each window and merging across the seams (see tile_merge.cl) finishes the sort. Where
// keys crowd a bin, merges finish it instead. `tile_bytes` gives the shared memory.

#pragma parameters KEY_BYTES WITH_POSITIONS AS_DOUBLE ITEMS

#include "kernels/block/linear_map.cl"
#include "kernels/block/stripes.cl"
#include "kernels/block/tile.h"
#include "kernels/block/tile_merge.cl"
#include "kernels/block/word_range.cl"

#pragma instantiate "kernels/block/scan.cl" as u32 with NUMBER = u32

// Each round of sort_windows and merge_seams moves an item by up to a window. With evenly spread words no bin
// gets more than CROWDED_BIN of them, and the rounds can order a bin of up to HOPELESS_BIN.
enum { SEAM_ROUNDS = 3, CROWDED_BIN = 14, HOPELESS_BIN = 2 * ITEMS };

FUNCTION void clear_bins(__local u32* bins, u32 windows) {
  if (thread_index() < windows) {
    UNROLL for (int j = 0; j < ITEMS; ++j) bins[thread_index() * ITEMS + j] = 0;
  }
}

// Counts the keys into cleared bins, and leaves where each bin starts. Returns whether a bin holds more than
// `limit`.
FUNCTION bool find_bin_starts(__local u32* bins, const u32* bin, u32 windows, u32 limit,
                              __local u32* exchange) {
  const bool active = thread_index() < windows;
  if (active) {
    UNROLL for (int j = 0; j < ITEMS; ++j) atomic_inc(&bins[bin[j]]);
  }
  block_barrier();

  __local u32* mine = bins + thread_index() * ITEMS;
  u32 sum = 0;
  u32 most = 0;
  if (active) {
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      sum += mine[j];
      most = max(most, mine[j]);
    }
  }
  u32 start = block_exclusive_sum_u32(sum, exchange);
  if (active) {
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      const u32 size = mine[j];
      mine[j] = start;
      start += size;
    }
  }
  if (thread_index() + 1 == windows) mine[ITEMS] = start;
  return block_any(most > limit, exchange);
}

// Turns each word's bin into a slot within that bin. Returns whether that brings the words near their places.
// Without positions a crowded bin may well hold equal items, which are in order however they lie.
FUNCTION bool find_slots(u32* slot, const word* words, linear_map map, bool bin_for_each_word, u32 windows,
                         __local u32* bins, __local u32* exchange) {
  // If a bin is crowded, the words are binned again: a bin that counted n words becomes n bins. BY_WORD picks
  // one of those by where the word lies in its old bin. BY_POSITION guesses that a bin that is still crowded
  // holds equal words, and picks by position in the tile. If the guess is wrong, `merge_seams` finds the tile
  // unsorted.
  enum { BY_WORD, BY_POSITION, NO_MORE };
  const int last_way = WITH_POSITIONS ? NO_MORE : BY_POSITION;
  const bool active = thread_index() < windows;
  bool crowded;
  ROLLED for (int way = bin_for_each_word ? BY_POSITION : BY_WORD;; ++way) {
    crowded = find_bin_starts(bins, slot, windows, way == last_way ? HOPELESS_BIN : CROWDED_BIN, exchange);
    if (!crowded | (way == last_way)) break;
    if (active) {
      const u32 step = ~0u / (windows * ITEMS);
      const stripe mine = stripe_of(0);
      UNROLL for (int j = 0; j < ITEMS; ++j) {
        const u32 start = bins[slot[j]];
        const u32 fraction = way == BY_WORD ? fraction_of(map, words[j]) : index_of(mine, j) * step;
        slot[j] = start + mul_hi(fraction, bins[slot[j] + 1] - start);
      }
    }
    block_barrier();
    clear_bins(bins, windows);
    block_barrier();
  }
  if (active) {
    UNROLL for (int j = 0; j < ITEMS; ++j) slot[j] = atomic_inc(&bins[slot[j]]);
  }
  return !(WITH_POSITIONS && crowded);
}

// Whether the range is so narrow that no two words of it share a bin.
FUNCTION bool has_bin_for_each_word(word_range range, u32 count) {
  return range.high - range.low < count / 2;
}

// Where each word has several bins and the order of its copies cannot show, scattering alone sorts the tile.
// Words of 8 bytes leave no register for that case.
FUNCTION bool bins_give_order(word_range range, u32 count) {
  return !WITH_POSITIONS && KEY_BYTES < 8 && has_bin_for_each_word(range, count);
}

// Leaves the items in the tile, each near its place if the result is true. `words` end up stretched.
FUNCTION bool scatter_to_bins(word* words, word_range range, u32 count, u32 windows, __local void* shared,
                              __local u32* exchange) {
  const bool all_equal = range.low == range.high;
  const bool spreads = bins_give_order(range, count);
  const linear_map map = make_linear_map(range.low, range.high + (all_equal | spreads), count);
  const stripe mine = stripe_of(count);
  u32 slot[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    words[j] = stretched(map, words[j]);
    slot[j] = bin_of(map, words[j]);
  }
  // The threads of a warp take different ones of a word's bins, so that their atomics do not take turns.
  if (spreads) {
    const u32 own_bin = min(bin_of(map, stretched(map, range.low + 1)), (u32)WARP) * index_in_warp() / WARP;
    UNROLL for (int j = 0; j < ITEMS; ++j) slot[j] += own_bin;
  }
  // Padding has the greatest word, and a bin to itself.
  if (!holds(mine, ITEMS - 1)) {
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      words[j] = holds(mine, j) ? words[j] : stretched(map, range.high);
      slot[j] = holds(mine, j) ? slot[j] : index_of(mine, j);
    }
  }
  const bool near = find_slots(slot, words, map, has_bin_for_each_word(range, count), all_equal ? 0 : windows,
                               (__local u32*)shared, exchange);
  if (all_equal) {
    UNROLL for (int j = 0; j < ITEMS; ++j) slot[j] = index_of(mine, j);
  }
  block_barrier();  // The items overwrite the bins.
  if (thread_index() < windows) {
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      ((__local item*)shared)[slot[j]] = make_item((words[j] >> map.shift) + range.low, index_of(mine, j));
    }
  }
  block_barrier();
  return near;
}

// Sorts the `count` words that the block holds in stripes, and overwrites `words`. Afterwards `shared` starts
// with their items in order, for every thread to read. There must have been a barrier since `shared` and
// `exchange` were last used.
FUNCTION void sort_tile(word* words, u32 count, __local void* shared, __local u32* exchange) {
  __local item* tile = (__local item*)shared;
  const u32 windows = (count + WARP * ITEMS - 1) / (WARP * ITEMS) * WARP;  // Warps work whole or not at all.
  clear_bins((__local u32*)shared, windows);

  word_range range = {~(word)0, 0};
  const stripe mine = stripe_of(count);
  FOR_EACH_HELD(mine, UNROLL, (range.low = min(range.low, words[j]), range.high = max(range.high, words[j])));
  range = block_range(range, exchange);

  // A step with no windows does nothing. That stands in for branches around barriers, since PoCL crashes or
  // takes minutes on a kernel with several of those.
  int rounds_left = scatter_to_bins(words, range, count, windows, shared, exchange) ? SEAM_ROUNDS : 0;
  const bool sorted = range.low == range.high || bins_give_order(range, count);
  u32 unsorted_windows = sorted ? 0 : windows;
  do {
    sort_windows(tile, unsorted_windows);
    if (merge_seams(tile, rounds_left > 0 ? unsorted_windows : 0, exchange) && rounds_left > 0)
      unsorted_windows = 0;
  } while ((unsorted_windows != 0) & (rounds_left-- > 0));
  merge_all_windows(tile, unsorted_windows);
}
