// One pass of merging over the segments that have several tiles: each listed tile gets its part of the merge
// of two runs.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/sort/segmented/segments.cl"
#include "kernels/sort/stored_runs.cl"

// A tile of the merge of two runs that lie one after the other.
typedef struct {
  u32 count;  // 0 if the segment is sorted already
  u32 passes_left;
  run_pair pair;  // Its start counts from that of all keys.
} merged_tile;

FUNCTION merged_tile find_tile(const segment_tiles_arguments* a, __global const listed_tile* entries, u32 i) {
  const listed_tile listed = read_entry(a, entries, i);
  const u32 tile_length = a->list.tile_length;
  const u32 passes = merge_passes(listed.segment_length, tile_length);
  merged_tile found;
  found.count = a->pass < passes ? keys_in(listed, tile_length) : 0;
  found.passes_left = passes - a->pass;
  found.pair = pair_of_tile(listed.segment_length, tile_length, listed.index, a->pass);
  found.pair.start += listed.segment_start;
  return found;
}

// How many keys of the first run come before a tile, or with `whole` before the next tile.
FUNCTION u64 path_of_tile(const segment_operands* operands, sides both, merged_tile of, bool whole) {
  if (of.count == 0) return 0;
  return taken_from_first(&operands->order, side_of(operands, both, of.passes_left, of.pair.start), of.pair,
                          of.pair.skipped + (whole ? of.count : 0));
}

// A tile of `count` elements is read from a stretch of each run: `split` elements of the first, and after a
// gap the rest from the second.
typedef struct {
  records from;
  u32 count;
  u32 split;
  u64 gap;
} stretches;

FUNCTION stretches stretches_of(const segment_operands* operands, sides both, merged_tile of,
                                __local const u64* paths) {
  stretches in;
  in.from = side_of(operands, both, of.passes_left, of.pair.start + paths[0]);
  in.count = of.count;
  in.split = (u32)(paths[1] - paths[0]);
  in.gap = gap_between_runs(of.pair, paths[0], in.split);
  return in;
}

// The block's shared memory after the paths: ITEMS slots for each thread.
typedef struct {
  __local u8* values;
  __local key_bits* keys;
  __local u16* origins;  // by rank: the slot that the element comes from
} shared_arrays;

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

#define FETCH_STRETCHES(in, loaded, array, stride) \
  FOR_EACH_SLOT(                                   \
      in.count, array, stride,                     \
      FETCH((__local element*)(loaded) + slot, slot < in.split ? at : at + (i64)in.gap * (stride)))

FUNCTION void load_stretches(shared_arrays s, stretches in) {
  if (has_values(in.from)) {
    WITH_WIDTH(bytes_read(in.from), FETCH_STRETCHES(in, s.values, in.from.payload, in.from.payload_stride));
  }
  typedef key_bits element;
  FETCH_STRETCHES(in, s.keys, in.from.keys, in.from.key_stride);
  wait_for_fetches();
}

// The two stretches in shared memory. The last thread's ranks may lie past their end.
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
FUNCTION void find_origins(key_order order, const u32 kind, shared_arrays s, u32 count, u32 split) {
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
FUNCTION void merge_stretches(const key_order* order, shared_arrays s, u32 count, u32 split) {
  if (kind_of_order(order) == ORDER_INTEGERS) {
    find_origins(*order, ORDER_INTEGERS, s, count, split);
  } else if (kind_of_order(order) == ORDER_FLOAT_BITS) {
    find_origins(*order, ORDER_FLOAT_BITS, s, count, split);
  } else {
    find_origins(*order, ORDER_FLOAT_VALUES, s, count, split);
  }
}

FUNCTION void store_merged(shared_arrays s, u32 count, records to) {
  if (has_payload(to)) {
    WITH_WIDTH(bytes_written(to), FOR_EACH_SLOT(count, to.payload, to.payload_stride,
                                                *at = ((__local element*)s.values)[s.origins[slot]]));
  }
  typedef key_bits element;
  FOR_EACH_SLOT(count, to.keys, to.key_stride, *at = s.keys[s.origins[slot]]);
}

typedef struct {
  __global key_bits* keys_out;
  __global u8* values_out;
  __global key_bits* other_keys;
  __global u8* other_values;
  __global const u32* counters;
  __global const listed_tile* entries;
} segment_merge_buffers;

FUNCTION void run(const segment_tiles_arguments* a, segment_merge_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const segment_operands* operands = &a->operands;
  const sides both = {buffers.keys_out, buffers.values_out, buffers.other_keys, buffers.other_values};
  const segment_merge_layout place =
      lay_out_segment_merge(block_threads() * ITEMS, KEY_BYTES, operands->value_bytes);
  const shared_arrays s = {shared + place.values, (__local key_bits*)(shared + place.keys),
                           (__local u16*)(shared + place.origins)};
  __local u64* paths = (__local u64*)shared;
  const u32 listed = a->pass < buffers.counters[MOST_PASSES] ? buffers.counters[a->list_index] : 0;
  for (u32 turn = 0;; ++turn) {
    const u32 i = block_index() + turn * grid_blocks();
    block_barrier();
    if (i >= listed) break;

    // Find where the next few tiles start and end in their first runs.
    const u32 searched = i + thread_index() / 2 * grid_blocks();
    if (turn % SEARCHED_TILES == 0 && thread_index() < 2 * SEARCHED_TILES && searched < listed) {
      paths[thread_index()] =
          path_of_tile(operands, both, find_tile(a, buffers.entries, searched), thread_index() % 2 != 0);
    }
    block_barrier();

    // Load, merge and store.
    const merged_tile of = find_tile(a, buffers.entries, i);
    const stretches in = stretches_of(operands, both, of, paths + turn % SEARCHED_TILES * 2);
    load_stretches(s, in);
    block_barrier();
    merge_stretches(&operands->order, s, in.count, in.split);
    block_barrier();
    store_merged(s, in.count, side_of(operands, both, of.passes_left - 1, of.pair.start + of.pair.skipped));
  }
}
