// The part of a radix select that a whole block does: it reads a lane or its candidates, and builds and scans
// the histogram. search.cl has the part of a single thread. All threads must reach each function that has
// barriers.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/base/packs.cl"
#include "kernels/block/word_range.cl"
#include "kernels/kth/search.cl"
#include "kernels/kth/source.cl"
#include "kernels/thread/masks.cl"

#pragma instantiate "kernels/block/scan.cl" as u32 with NUMBER = u32

FUNCTION __local u32* histogram_of(__local kth_searches* shared) { return (__local u32*)(shared + 1); }

FUNCTION bool owns_bins(u32 digit_bits) { return thread_index() * BINS_A_THREAD < 1u << digit_bits; }

// Only their owner reads and clears a thread's bins.
FUNCTION __local u32* own_bins(__local kth_searches* shared) {
  return histogram_of(shared) + afresh(thread_index()) * BINS_A_THREAD;
}

FUNCTION void clear_histogram(__local kth_searches* shared, u32 digit_bits) {
  __local u8* mine = (__local u8*)own_bins(shared);
  UNROLL for (int j = 0; j < BINS_A_THREAD; j += 4) {
    if (owns_bins(digit_bits)) store_shared_pack(mine + 4 * j, pack_of(0), 16);
  }
}

FUNCTION u32 sum_of_own_bins(__local kth_searches* shared, u32 digit_bits) {
  __local const u8* mine = (__local const u8*)own_bins(shared);
  u32 sum = 0;
  UNROLL for (int j = 0; j < BINS_A_THREAD; j += 4) {
    const pack four = owns_bins(digit_bits) ? load_shared_pack(mine + 4 * j, 16) : pack_of(0);
    UNROLL for (int i = 0; i < 4; ++i) sum += four.limb[i];
  }
  return sum;
}

// Returns a range that holds the numbers among the `count` words of a tile, counts its NaNs, and clears the
// histogram. It is a barrier.
FUNCTION word_range survey_tile(const kth_task* task, const word* words, u32 count, u32 digit_bits,
                                __local kth_searches* shared, __local u32* exchange) {
  clear_histogram(shared, digit_bits);
  if (thread_index() == 0) shared->nans = 0;
  block_barrier();
  const stripe mine = stripe_of(count);
  word_range seen = {~(word)0, 0};
  FOR_EACH_HELD(mine, UNROLL, (seen.low = min(seen.low, words[j]), seen.high = max(seen.high, words[j])));
  if (seen.high > last_number(task)) {
    atomic_add(&shared->nans, popcount(mask_above(words, ITEMS, last_number(task)) & held_mask(count)));
  }
  seen.high = min(seen.high, last_number(task));
  return block_range(seen, exchange);
}

// What a search needs to know of each value.
typedef struct {
  word low;
  word past;  // high + 1
  u32 shift;
  u32 spare_bin;
  __local u32* histogram;
} value_probe;

// A value outside the range goes to a later bin or a spare one, which is cheaper than a branch. The range's
// last bin may therefore count too many. That is harmless: the search then does not take the wanted key for
// the last of its range, and goes on with another histogram.
FUNCTION void count_value(const value_probe* probe, word value) {
  const u32 bin = (u32)min((value - probe->low) >> probe->shift, (word)probe->spare_bin);
  if (HAS_SUBGROUPS || bin < probe->spare_bin) atomic_inc(probe->histogram + bin);
}

// Subtracting `past` wraps the values up to the range's end round to the top. The greatest difference then
// belongs to the last value up to that end, and the least to the first value after it.
FUNCTION void see_value(const value_probe* probe, word value, word_range* seen) {
  seen->low = min(seen->low, value - probe->past);
  seen->high = max(seen->high, value - probe->past);
}

// Finds what a search needs in the tile of a source that starts at `start`: it adds to the block's histogram,
// or widens the range that this thread has `seen`.
FUNCTION void examine_tile(__local const kth_search* search, const word* words, const kth_source* source,
                           u32 start, u32 digit_bits, __local kth_searches* shared, word_range* seen) {
  const u32 count = tile_length(source, start);
  if (warp_index() * (WARP * ITEMS) >= count) return;
  const word low = (word)search->low, high = (word)search->high;
  const value_probe probe = {low, high + 1, shift_of_bins(high - low, digit_bits),
                             (1u << digit_bits) + afresh(index_in_warp()), histogram_of(shared)};
  const bool counts = search->need == NEEDS_HISTOGRAM;
  if (search->goal == GOAL_POSITION) {
    __global const u32* positions = (__global const u32*)(source->elements + source->capacity);
    const word found = (word)search->found;
    const u32 equals = mask_from(words, ITEMS, found) & ~mask_above(words, ITEMS, found) & held_mask(count);
    ROLLED for (u32 left = equals; left != 0; left &= left - 1) {
      const u32 index = start + index_of(stripe_of(count), lowest_bit(left));
      const u32 position = source->capacity != 0 ? positions[index] : index;
      if (counts) count_value(&probe, position);
      see_value(&probe, position, seen);
    }
  } else if (counts) {
    UNROLL for (int j = 0; j < ITEMS; ++j) count_value(&probe, words[j]);
  } else {
    UNROLL for (int j = 0; j < ITEMS; ++j) see_value(&probe, words[j], seen);
  }
}

// The same in every `chunks`-th tile. A search for a position skips the tiles of a lane outside its range.
FUNCTION word_range examine_source(const kth_task* task, const kth_source* source, u32 chunk, u32 chunks,
                                   __local const kth_search* search, u32 digit_bits,
                                   __local kth_searches* shared) {
  const u32 length = search->need == NEEDS_NOTHING ? 0 : source->length;
  word_range seen = {~(word)0, 0};
  const u32 before_warp = warp_index() * (WARP * ITEMS);
  ROLLED for (u32 start = chunk * keys_a_tile(); start + before_warp < length;
              start += chunks * keys_a_tile()) {
    const bool outside = start > (u32)search->high || start + keys_a_tile() <= (u32)search->low;
    if (search->goal == GOAL_POSITION && source->capacity == 0 && outside) continue;
    word words[ITEMS];
    load_words(words, task, source, start);
    examine_tile(search, words, source, start, digit_bits, shared, &seen);
  }
  return seen;
}

// Moves a search into the bin of its rank, which is counted from the first of this thread's bins.
FUNCTION void enter_bin(const kth_task* task, __local kth_search* search, u32 rank, u32 digit_bits,
                        __local kth_searches* shared) {
  __local const u32* histogram = histogram_of(shared);
  u32 bin = afresh(thread_index()) * BINS_A_THREAD;
  ROLLED for (; rank >= histogram[bin]; ++bin) rank -= histogram[bin];
  const word high = (word)search->high;
  const u32 shift = shift_of_bins(high - (word)search->low, digit_bits);
  const word low = (word)search->low + ((word)bin << shift);
  enter_range(task, search, low, low + min(high - low, ((word)1 << shift) - 1), rank, histogram[bin]);
}

// Advances a search by what it needed, the histogram or the ranges that the threads have `seen`, and clears
// the histogram. The same histogram also advances those of the next `others` searches that need one, which
// must still have the same range as this one. The caller puts a barrier before and after. PoCL cannot branch
// around barriers, so under FRAGILE_BARRIERS both branches always run.
FUNCTION void advance_search(const kth_task* task, __local kth_search* search, bool has_findings, u32 others,
                             word_range seen, u32 digit_bits, __local kth_searches* shared,
                             __local u32* exchange) {
  const u32 need = has_findings ? search->need : (u32)NEEDS_NOTHING, own_rank = search->rank;
  if (FRAGILE_BARRIERS || need == NEEDS_NEIGHBOURS) {
    seen = block_range(seen, exchange);
    if (need == NEEDS_NEIGHBOURS && thread_index() == 0) {
      const word past = (word)search->high + 1;
      conclude_search(task, search, seen.high + past, seen.low + past, true);
    }
  }
  if (FRAGILE_BARRIERS || need == NEEDS_HISTOGRAM) {
    const u32 sum = sum_of_own_bins(shared, digit_bits), before = block_exclusive_sum_u32(sum, exchange);
    ROLLED for (u32 i = 0; i < (need == NEEDS_HISTOGRAM ? others + 1 : 0); ++i) {
      const u32 rank = (i == 0 ? own_rank : search[i].first_rank) - before;
      if (rank < sum && search[i].need == NEEDS_HISTOGRAM)
        enter_bin(task, search + i, rank, digit_bits, shared);
    }
  }
  clear_histogram(shared, digit_bits);
}

// Runs the block's first `count` searches to their end, on a tile of `length` words in its registers. They
// must start in one range, which holds the least word. The histogram must be clear. It starts and ends with a
// barrier.
FUNCTION void search_tile(const kth_task* task, const word* words, u32 length, u32 count, u32 digit_bits,
                          __local kth_searches* shared, __local u32* exchange) {
  const kth_source tile = {0, 0, length, 0};
  bool in_one_range = true;
  ROLLED for (u32 at = 0;;) {
    block_barrier();
    while (at < count && shared->searches[at].need == NEEDS_NOTHING) ++at;
    if (at == count) break;
    __local kth_search* search = shared->searches + at;
    const u32 others = in_one_range ? count - at - 1 : 0;
    in_one_range &= search->need != NEEDS_HISTOGRAM;
    word_range seen = {~(word)0, 0};
    examine_tile(search, words, &tile, 0, digit_bits, shared, &seen);
    block_barrier();
    advance_search(task, search, true, others, seen, digit_bits, shared, exchange);
  }
}
