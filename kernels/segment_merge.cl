// One pass of merging over the segments that have several tiles: each listed tile gets its part of the merge
// of two runs.
// Parameters: KEY_BYTES, ITEMS.

#include "segments.cl"

// The tiles for which a block searches at once, two threads for each, so that it waits for memory just once.
enum { BATCH = WARP / 2 };

// A tile of the merge of two runs that lie one after the other.
typedef struct {
  u32 count;  // 0 if the segment is sorted already
  u32 passes_left;
  u64 start;  // of the first run
  u64 first_length;
  u64 second_length;
  u64 skipped;  // the merged keys before the tile
} merged_tile;

FUNCTION merged_tile find_tile(const segment_merge_arguments* a, __global const listed_tile* entries, u32 i) {
  const listed_tile listed = read_entry(a, entries, i);
  const u32 tile_length = a->list.tile_length;
  const u32 passes = merge_passes(listed.segment_length, tile_length);
  const u32 in_pair = listed.index & ((2u << a->pass) - 1);
  const u64 pair = (u64)(listed.index - in_pair) * tile_length;
  merged_tile found;
  found.count = a->pass < passes ? keys_in(listed, tile_length) : 0;
  found.passes_left = passes - a->pass;
  found.start = listed.segment_start + pair;
  found.first_length = min(listed.segment_length - pair, (u64)tile_length << a->pass);
  found.second_length = min(listed.segment_length - pair - found.first_length, found.first_length);
  found.skipped = (u64)in_pair * tile_length;
  return found;
}

// How many of the first `merged` keys come from the first run, which wins ties.
FUNCTION u64 find_cut(const key_order* order, span runs, merged_tile of, u64 merged) {
  u64 low = merged - min(merged, of.second_length);
  u64 high = min(merged, of.first_length);
  while (low < high) {
    const u64 probe = (low + high) / 2;
    const word first = runs.keys[(i64)probe * runs.key_stride];
    const word second = runs.keys[(i64)(of.first_length + merged - 1 - probe) * runs.key_stride];
    if (word_of(order, second) < word_of(order, first)) {
      high = probe;
    } else {
      low = probe + 1;
    }
  }
  return low;
}

// The two stretches that make a tile of `count` elements: `split` of them, and the others after a gap.
typedef struct {
  span from;
  u32 count;
  u32 split;
  u64 gap;
} stretches;

FUNCTION stretches stretches_of(const segment_operands* operands, sides both, merged_tile of,
                                __local const u64* cuts) {
  stretches in;
  in.from = side_of(operands, both, of.passes_left, of.start + cuts[0]);
  in.count = of.count;
  in.split = (u32)(cuts[1] - cuts[0]);
  in.gap = (of.first_length - cuts[0] - in.split) + (of.skipped - cuts[0]);
  return in;
}

// The block's shared memory after the cuts: ITEMS slots for each thread.
typedef struct {
  __local u8* values;
  __local key_bits* keys;
  __local u16* origins;  // by rank: the slot that the element comes from
} stage;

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

#define FETCH_STRETCHES(in, staged, array, stride) \
  FOR_EACH_SLOT(                                   \
      in.count, array, stride,                     \
      FETCH((__local element*)(staged) + slot, slot < in.split ? at : at + (i64)in.gap * (stride)))

FUNCTION void load_stretches(stage s, stretches in) {
  if (has_values(in.from)) {
    WITH_WIDTH(bytes_read(in.from), FETCH_STRETCHES(in, s.values, in.from.payload, in.from.payload_stride));
  }
  typedef key_bits element;
  FETCH_STRETCHES(in, s.keys, in.from.keys, in.from.key_stride);
  wait_for_fetches();
}

// Finds the origins of this thread's ITEMS ranks. ITEMS is odd, which spreads the threads over the banks.
FUNCTION void find_origins(key_order known, const u32 kind, stage s, u32 count, u32 split) {
  known.kind = kind;
  const key_order* order = &known;
  const u32 rank = thread_index() * ITEMS;
  if (rank >= count) return;
  u32 a = rank - min(rank, count - split);
  for (u32 high = min(rank, split); a < high;) {
    const u32 probe = (a + high) / 2;
    if (word_of(order, s.keys[split + rank - 1 - probe]) < word_of(order, s.keys[probe])) {
      high = probe;
    } else {
      a = probe + 1;
    }
  }
  u32 b = split + rank - a;
  word first = word_of(order, s.keys[a]);
  word second = word_of(order, s.keys[min(b, count - 1)]);
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    const bool take_second = (b < count) & ((a >= split) | (second < first));
    const u32 origin = take_second ? b++ : a++;
    s.origins[rank + j] = (u16)origin;
    const word next = word_of(order, s.keys[min(origin + 1, count - 1)]);
    first = take_second ? first : next;
    second = take_second ? next : second;
  }
}

// One branch on the kind of order serves all comparisons.
FUNCTION void merge_stretches(const key_order* order, stage s, u32 count, u32 split) {
  if (kind_of_order(order) == ORDER_INTEGERS) {
    find_origins(*order, ORDER_INTEGERS, s, count, split);
  } else if (kind_of_order(order) == ORDER_FLOAT_BITS) {
    find_origins(*order, ORDER_FLOAT_BITS, s, count, split);
  } else {
    find_origins(*order, ORDER_FLOAT_VALUES, s, count, split);
  }
}

FUNCTION void store_merged(stage s, u32 count, span to) {
  if (has_payload(to)) {
    WITH_WIDTH(bytes_written(to), FOR_EACH_SLOT(count, to.payload, to.payload_stride,
                                                *at = ((__local element*)s.values)[s.origins[slot]]));
  }
  typedef key_bits element;
  FOR_EACH_SLOT(count, to.keys, to.key_stride, *at = s.keys[s.origins[slot]]);
}

// Shared memory: two cuts for each tile of a batch, and then the stage.
FUNCTION void run(const segment_merge_arguments* a, __local u32* spare, __local u64* cuts,
                  __global key_bits* keys_out, __global u8* values_out, __global key_bits* other_keys,
                  __global u8* other_values, __global const u32* counters,
                  __global const listed_tile* entries) {
  const segment_operands* operands = &a->operands;
  const sides both = {keys_out, values_out, other_keys, other_values};
  stage s;
  s.values = (__local u8*)(cuts + 2 * BATCH);
  s.keys = (__local key_bits*)(s.values + block_threads() * ITEMS * operands->value_bytes);
  s.origins = (__local u16*)(s.keys + block_threads() * ITEMS);
  const u32 listed = a->pass < counters[MOST_PASSES] ? counters[a->list_index] : 0;
  for (u32 turn = 0;; ++turn) {
    const u32 i = block_index() + turn * grid_blocks();
    block_barrier();
    if (i >= listed) break;

    // Find where the tiles of a batch start and end in their first runs.
    const u32 searched = i + thread_index() / 2 * grid_blocks();
    if (turn % BATCH == 0 && thread_index() < 2 * BATCH && searched < listed) {
      const merged_tile of = find_tile(a, entries, searched);
      cuts[thread_index()] =
          of.count == 0 ? 0
                        : find_cut(&operands->order, side_of(operands, both, of.passes_left, of.start), of,
                                   of.skipped + thread_index() % 2 * of.count);
    }
    block_barrier();

    // Load, merge and store.
    const merged_tile of = find_tile(a, entries, i);
    const stretches in = stretches_of(operands, both, of, cuts + turn % BATCH * 2);
    load_stretches(s, in);
    block_barrier();
    merge_stretches(&operands->order, s, in.count, in.split);
    block_barrier();
    store_merged(s, in.count, side_of(operands, both, of.passes_left - 1, of.start + of.skipped));
  }
}
