// The stages by which a thread's queries descend to their places; see search.h. The lane is not empty. A
// query's *bound* is its word, plus 1 if it goes after its equals, and its place is the number of keys below
// that. A query that all keys precede is set aside in `past_end`, so the last key is below no bound. So even
// among unsorted keys, no stage moves a place past the last key.

#pragma parameters KEY_BYTES

#include "kernels/base/packs.cl"
#include "kernels/search/searched_lane.cl"
#include "kernels/thread/bisect.cl"

enum { HALF_NODE = 16 / sizeof(word), INDEX_NODE = 2 * HALF_NODE };

typedef struct {
  word bounds[SEARCH_ITEMS];
  u32 places[SEARCH_ITEMS];  // counted in spans of the current stage
  u32 past_end;              // a bit for each query that all keys precede
} descent;

// Builds the top in shared memory. Node 1 is the root, and node i has the children 2 i and 2 i + 1, so the
// first levels lie in different banks. `top[0]` is the word of the last key. A barrier must follow.
FUNCTION void build_top(__local word* top, const key_order* order, searched_lane lane, u32 top_bits,
                        u32 span_bits) {
  const u32 size = lane.length != 0 ? 1u << top_bits : 0;
  ROLLED for (u32 first = thread_index(); first < size; first += SEARCH_ITEMS * block_threads()) {
    word words[SEARCH_ITEMS];
    UNROLL for (int j = 0; j < SEARCH_ITEMS; ++j) {
      const u32 spans = first + j * block_threads();  // the key ends this many; 0 gives the last key
      words[j] = spans < size ? key_or_last(lane, (spans << span_bits) - 1) : 0;
    }
    words_of(order, words, words, SEARCH_ITEMS);
    UNROLL for (int j = 0; j < SEARCH_ITEMS; ++j) {
      const u32 spans = first + j * block_threads(), marked = size + spans;
      if (spans < size) top[marked >> popcount(marked ^ (marked - 1))] = words[j];
    }
  }
}

FUNCTION void descend_top(descent* d, const word* queries, bool right, __local const word* top,
                          u32 top_bits) {
  const word last_within = top[0] - right;
  const bool all_past_end = right & (top[0] == 0);
  u32 nodes[SEARCH_ITEMS];  // as offsets in bytes, which saves an instruction on each level
  d->past_end = 0;
  UNROLL for (int j = 0; j < SEARCH_ITEMS; ++j) {
    const bool past_end = (queries[j] > last_within) | all_past_end;
    d->past_end |= (u32)past_end << j;
    d->bounds[j] = past_end ? 0 : queries[j] + right;
    nodes[j] = sizeof(word);
  }
  for (u32 level = 0; level < top_bits; ++level) {
    UNROLL for (int j = 0; j < SEARCH_ITEMS; ++j) {
      const word found = *(__local const word*)((__local const u8*)top + nodes[j]);
      nodes[j] *= 2;
      if (found < d->bounds[j]) nodes[j] += sizeof(word);
    }
  }
  UNROLL for (int j = 0; j < SEARCH_ITEMS; ++j) d->places[j] = nodes[j] / sizeof(word) - (1u << top_bits);
}

// Halves the spans `steps` times, from 2^span_bits keys.
FUNCTION void descend_keys(descent* d, const key_order* order, searched_lane lane, u32 span_bits, u32 steps) {
  ROLLED for (u32 step = 1; step <= steps; ++step) {
    word words[SEARCH_ITEMS];
    UNROLL for (int j = 0; j < SEARCH_ITEMS; ++j) {
      words[j] = key_or_last(lane, ((2 * d->places[j] + 1) << (span_bits - step)) - 1);
    }
    words_of(order, words, words, SEARCH_ITEMS);
    UNROLL for (int j = 0; j < SEARCH_ITEMS; ++j) d->places[j] = 2 * d->places[j] + (words[j] < d->bounds[j]);
  }
}

FUNCTION void load_half_node(word* words, __global const word* nodes, u32 node, u32 side) {
  const pack loaded = load_pack((__global const u8*)(nodes + node * INDEX_NODE + side * HALF_NODE), 16);
  UNROLL for (int i = 0; i < HALF_NODE; ++i) {
    words[i] = KEY_BYTES == 8 ? (word)upsample(loaded.limb[(2 * i + 1) % 4], loaded.limb[2 * i % 4])
                              : loaded.limb[i];
  }
}

FUNCTION u32 count_below(const word* words, word bound) {
  u32 count = 0;
  UNROLL for (int i = 0; i < HALF_NODE; ++i) count += words[i] < bound;
  return count;
}

#if HAS_SUBGROUPS
FUNCTION word word_of_thread(word own, u32 thread) {
  const u32 low = subgroup_shuffle((u32)own, thread);
  return KEY_BYTES == 8 ? (word)upsample(subgroup_shuffle((u32)((u64)own >> 32), thread), low) : low;
}
#endif

// Each of two queries reads the node at its place, but none beyond `last_node`, and moves to one of that
// node's spans. The cache takes a cycle for each line that a load touches, so with sub-groups two
// neighbouring threads load the halves of one node, first for one of them and then for the other.
FUNCTION void descend_two_nodes(u32* places, const word* bounds, const key_order* order,
                                __global const word* nodes, u32 last_node) {
  const u32 even = thread_index() & (WARP - 2), is_odd = thread_index() & 1;
  word words[2 * INDEX_NODE];
  UNROLL for (int j = 0; j < 2; ++j) {
    UNROLL for (u32 turn = 0; turn < 2; ++turn) {
      word* loaded = words + (2 * j + turn) * HALF_NODE;
#if HAS_SUBGROUPS
      load_half_node(loaded, nodes, subgroup_shuffle(min(places[j], last_node), even + turn), is_odd);
#else
      load_half_node(loaded, nodes, min(places[j], last_node), turn);
#endif
    }
  }
  if (order) words_of(order, words, words, 2 * INDEX_NODE);
  UNROLL for (int j = 0; j < 2; ++j) {
    const word *first = words + j * INDEX_NODE, *second = first + HALF_NODE;
#if HAS_SUBGROUPS
    const word other = word_of_thread(bounds[j], thread_index() ^ 1);
    const u32 of_even = count_below(first, is_odd ? other : bounds[j]);
    const u32 of_odd = count_below(second, is_odd ? bounds[j] : other);
    const u32 below =
        (is_odd ? of_odd : of_even) + subgroup_shuffle(is_odd ? of_even : of_odd, thread_index() ^ 1);
#else
    const u32 below = count_below(first, bounds[j]) + count_below(second, bounds[j]);
#endif
    places[j] = places[j] * INDEX_NODE + min(below, (u32)INDEX_NODE - 1);
  }
}

// The same for all of a thread's queries, whose nodes would not fit its registers at once. The nodes hold
// keys if `order` is given, and else words. The whole warp must reach this call.
FUNCTION void descend_nodes(descent* d, const key_order* order, __global const word* nodes, u32 last_node) {
  UNROLL for (int j = 0; j < SEARCH_ITEMS; j += 2)
      descend_two_nodes(d->places + j, d->bounds + j, order, nodes, last_node);
}

// From spans of 2^span_bits keys to single keys. Dense, aligned keys are read a node at a time for the last
// steps. The keys after the last whole node take a binary search.
FUNCTION void descend_leaf(descent* d, const key_order* order, searched_lane lane, u32 span_bits) {
  const u32 node_bits = index_node_bits(KEY_BYTES), nodes = (u32)lane.length / INDEX_NODE;
  const bool has_nodes = KEY_BYTES >= 4 && span_bits >= node_bits && nodes != 0 && lane.stride == 1 &&
                         is_aligned((__global const u8*)lane.keys, 16);
  descend_keys(d, order, lane, span_bits, has_nodes ? span_bits - node_bits : span_bits);
  if (!has_nodes) return;
  descend_nodes(d, order, (__global const word*)lane.keys, nodes - 1);
  UNROLL for (int j = 0; j < SEARCH_ITEMS; ++j) {
    if (d->places[j] < nodes * INDEX_NODE) continue;
    u32 place = nodes * INDEX_NODE;
    BISECT(u32, place, (u32)lane.length, word_of(order, lane.keys[probe]) < d->bounds[j]);
    d->places[j] = place;
  }
}

// The results, in a lane that `skipped` keys precede.
FUNCTION void end_descent(u32* places, const descent* d, searched_lane lane, u32 skipped) {
  UNROLL for (int j = 0; j < SEARCH_ITEMS; ++j) {
    places[j] = skipped + (d->past_end >> j & 1 ? (u32)lane.length : d->places[j]);
  }
}
