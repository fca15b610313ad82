// One pass of merging over the segments that have several tiles: each listed tile gets its part of the merge
// of two runs. Runs that overlapping segments have left unsorted lead to no access outside them.
// Parameters: KEY_BYTES, ITEMS.

enum { STABLE = 1 };

#include "segments.cl"
#include "tile_merge.cl"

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
  const bool exists = (u64)listed.index * tile_length < listed.segment_length;
  merged_tile found;
  found.count = exists && a->pass < passes ? keys_in(listed, tile_length) : 0;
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
  in.split = (u32)min(max(cuts[1], cuts[0]) - cuts[0], (u64)of.count);
  in.gap = (of.first_length - cuts[0] - in.split) + (of.skipped - cuts[0]);
  return in;
}

FUNCTION i64 place_of(stretches in, u32 position) {
  return (i64)(position < in.split ? position : position + in.gap);
}

// Fills the tile: the second stretch is padded.
FUNCTION void load_items(const key_order* order, stretches in, __local item* tile) {
  const u32 thread = afresh(thread_index());
  word words[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    words[j] =
        in.from.keys[place_of(in, min(j * block_threads() + thread, in.count - 1)) * in.from.key_stride];
  }
  words_of(order, words, words, ITEMS);
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    const u32 position = j * block_threads() + thread;
    tile[position] = choose(position < in.count, make_item(words[j], position), last_item());
  }
}

FUNCTION void merge_items(__local item* tile, u32 count, u32 split) {
  const u32 first = afresh(thread_index()) * ITEMS;
  item merged[ITEMS];
  if (first < count) merge_window(merged, tile, 0, split, block_threads() * ITEMS, first);
  block_barrier();
  if (first < count) {
    UNROLL for (int j = 0; j < ITEMS; ++j) tile[first + j] = merged[j];
  }
  block_barrier();
}

// Copies `element`s in the order of the tile's items. They lie in two climbing streams, so the reads coalesce
// well.
enum { IN_FLIGHT = 6 };
#define GATHER(destination, to_stride, source, from_stride)                                         \
  ROLLED for (u32 first = thread_index(); first < in.count; first += IN_FLIGHT * block_threads()) { \
    element moved[IN_FLIGHT];                                                                       \
    UNROLL for (int j = 0; j < IN_FLIGHT; ++j) {                                                    \
      const u32 position = item_position(tile[min(first + j * block_threads(), in.count - 1)]);     \
      moved[j] = ((__global const element*)source)[place_of(in, position) * from_stride];           \
    }                                                                                               \
    UNROLL for (int j = 0; j < IN_FLIGHT; ++j) {                                                    \
      const u32 rank = first + j * block_threads();                                                 \
      if (rank < in.count) ((__global element*)destination)[rank * to_stride] = moved[j];           \
    }                                                                                               \
  }

FUNCTION void store_merged(stretches in, __local const item* tile, span to) {
  {
    typedef key_bits element;
    GATHER(to.keys, to.key_stride, in.from.keys, in.from.key_stride);
  }
  if (to.payload) {
    WITH_WIDTH(to.payload_bytes,
               GATHER(to.payload, to.payload_stride, in.from.payload, in.from.payload_stride));
  }
}

// Shared memory: two cuts for each tile of a batch, and then a tile.
FUNCTION void run(const segment_merge_arguments* a, __local u32* spare, __local u64* cuts,
                  __global key_bits* keys_out, __global u8* values_out, __global key_bits* other_keys,
                  __global u8* other_values, __global const u32* counters,
                  __global const listed_tile* entries) {
  const segment_operands* operands = &a->operands;
  const sides both = {keys_out, values_out, other_keys, other_values};
  __local item* tile = (__local item*)(cuts + 2 * BATCH);
  const u32 listed = a->pass < counters[MOST_PASSES] ? min(counters[a->list_index], a->list.room) : 0;
  for (u32 turn = 0;; ++turn) {
    const u32 i = block_index() + turn * grid_blocks();
    block_barrier();
    if (i >= listed) break;

    // Find where the tiles of a batch start and end in their first runs.
    const u32 searched = i + thread_index() / 2 * grid_blocks();
    if (turn % BATCH == 0 && thread_index() < 2 * BATCH && searched < listed) {
      const merged_tile of = find_tile(a, entries, searched);
      if (of.count != 0) {
        cuts[thread_index()] = find_cut(&operands->order, side_of(operands, both, of.passes_left, of.start),
                                        of, of.skipped + thread_index() % 2 * of.count);
      }
    }
    block_barrier();

    // Load, merge and store. The tile is looked up twice to spare the merge's registers.
    __local const u64* own_cuts = cuts + turn % BATCH * 2;
    merged_tile of = find_tile(a, entries, i);
    u32 split = 0;
    if (of.count != 0) {
      const stretches in = stretches_of(operands, both, of, own_cuts);
      load_items(&operands->order, in, tile);
      split = in.split;
    }
    block_barrier();
    merge_items(tile, of.count, split);
    of = find_tile(a, entries, afresh(i));
    if (of.count != 0) {
      store_merged(stretches_of(operands, both, of, own_cuts), tile,
                   side_of(operands, both, of.passes_left - 1, of.start + of.skipped));
    }
  }
}
