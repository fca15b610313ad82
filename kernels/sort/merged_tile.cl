// Makes one tile of the merge of two runs in global memory. It only compares, so its time does not depend on
// the keys.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/sort/merged_tile.h"
#include "kernels/sort/stored_runs.cl"

// The two pieces that make a tile of `count` elements: `split` of them, and the others after a gap.
typedef struct {
  records from;
  u32 count;
  u32 split;
  u64 gap;
} tile_pieces;

// The block's shared memory after the paths: ITEMS slots for each thread.
typedef struct {
  __local u8* values;
  __local key_bits* keys;
  __local u16* origins;  // by rank: the slot that the element comes from
} merge_arrays;

FUNCTION merge_arrays arrays_of_merge(__local u8* shared, u32 value_bytes) {
  const merged_tile_layout at = lay_out_merged_tile(block_threads() * ITEMS, KEY_BYTES, value_bytes);
  const merge_arrays s = {shared + at.values, (__local key_bits*)(shared + at.keys),
                          (__local u16*)(shared + at.origins)};
  return s;
}

// Runs `statement` for each `slot` below `count` that this thread moves, with `at` pointing at that `element`
// of a strided array.
#define FOR_EACH_SLOT(count, array, stride, statement)                                                  \
  {                                                                                                     \
    u32 slot = afresh(thread_index());                                                                  \
    __global element* at = (__global element*)(array) + slot * (stride);                                \
    UNROLL for (int j = 0; j < ITEMS; ++j, slot += block_threads(), at += block_threads() * (stride)) { \
      if (slot < (count)) statement;                                                                    \
    }                                                                                                   \
  }

#define FETCH_PIECES(in, loaded, array, stride) \
  FOR_EACH_SLOT(                                \
      in.count, array, stride,                  \
      FETCH((__local element*)(loaded) + slot, slot < in.split ? at : at + (i64)in.gap * (stride)))

FUNCTION void load_pieces(merge_arrays s, tile_pieces in) {
  if (has_values(in.from)) {
    WITH_WIDTH(bytes_read(in.from), FETCH_PIECES(in, s.values, in.from.payload, in.from.payload_stride));
  }
  typedef key_bits element;
  FETCH_PIECES(in, s.keys, in.from.keys, in.from.key_stride);
  wait_for_fetches();
}

// The two pieces in shared memory. The last thread's ranks may lie past their end.
typedef struct {
  const key_order* order;
  __local const key_bits* keys;
  u32 last;
} loaded_runs;

FUNCTION word loaded_word(loaded_runs runs, u32 index) {
  return word_of(runs.order, runs.keys[min(index, runs.last)]);
}

#pragma instantiate "kernels/thread/merge.cl" as loaded with INDEX = u32, ELEMENT = word,            \
                                                             RUNS = loaded_runs, READ = loaded_word, \
                                                             LESS = word_less, CHOOSE = choose_word

// Finds the origins of this thread's ITEMS ranks. ITEMS is odd, which spreads the threads over the banks.
FUNCTION void find_origins(key_order order, const u32 kind, merge_arrays s, u32 count, u32 split) {
  order.kind = kind;
  const u32 rank = thread_index() * ITEMS;
  if (rank >= count) return;
  const loaded_runs runs = {&order, s.keys, count - 1};
  merge_cursor_loaded at = start_merge_loaded(runs, 0, split, count, rank);
  word taken;
  UNROLL for (int j = 0; j < ITEMS; ++j) s.origins[rank + j] =
      (u16)merge_next_loaded(runs, &at, split, count, &taken);
}

// One branch on the kind of order serves all comparisons.
FUNCTION void merge_pieces(const key_order* order, merge_arrays s, u32 count, u32 split) {
  if (kind_of_order(order) == ORDER_INTEGERS) {
    find_origins(*order, ORDER_INTEGERS, s, count, split);
  } else if (kind_of_order(order) == ORDER_FLOAT_BITS) {
    find_origins(*order, ORDER_FLOAT_BITS, s, count, split);
  } else {
    find_origins(*order, ORDER_FLOAT_VALUES, s, count, split);
  }
}

// Indices that travel as 4 bytes may be written as 8.
FUNCTION void store_merged(merge_arrays s, tile_pieces in, records to) {
  if (has_payload(to) && bytes_written(to) == bytes_read(in.from)) {
    WITH_WIDTH(bytes_read(in.from), FOR_EACH_SLOT(in.count, to.payload, to.payload_stride,
                                                  *at = ((__local element*)s.values)[s.origins[slot]]));
  } else if (has_payload(to)) {
    typedef u64 element;
    FOR_EACH_SLOT(in.count, to.payload, to.payload_stride, *at = ((__local u32*)s.values)[s.origins[slot]]);
  }
  typedef key_bits element;
  if (to.keys) FOR_EACH_SLOT(in.count, to.keys, to.key_stride, *at = s.keys[s.origins[slot]]);
}

// Puts the merge paths at a tile's two ends in `paths`, sooner than two threads would find them. A barrier
// must follow.
FUNCTION void find_tile_paths(const key_order* order, records runs, run_pair pair, u32 count,
                              __local u64* paths) {
  ROLLED for (u32 end = warp_index(); end < 2 && count != 0; end += block_threads() / WARP) {
    const u64 path = warp_taken_from_first(order, runs, pair, pair.skipped + end * count);
    if (index_in_warp() == 0) paths[end] = path;
  }
}

// The pair starts at `runs`. `paths` are how many keys its first run gives before the tile, and up to the
// tile's end. It has barriers.
FUNCTION void merge_tile(const key_order* order, records runs, run_pair pair, u32 count,
                         __local const u64* paths, records to, __local u8* shared) {
  const merge_arrays s = arrays_of_merge(shared, bytes_read(runs));
  const u64 before = count != 0 ? paths[0] : 0;
  const u32 split = count != 0 ? (u32)(paths[1] - before) : 0;
  const tile_pieces in = {records_after(runs, before), count, split, gap_between_runs(pair, before, split)};
  load_pieces(s, in);
  block_barrier();
  merge_pieces(order, s, count, split);
  block_barrier();
  store_merged(s, in, to);
}
