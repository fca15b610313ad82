// Searches tiles of one lane's queries through the top, the index and the leaves; see search.h.

#pragma parameters KEY_BYTES

#include "kernels/search/descent.cl"

typedef struct {
  __global void* out;
  __global const key_bits* queries;
  __global const key_bits* keys;
  __global const void* lengths;
  __global const word* index;
  __global const u32* listed;  // null for all tiles, or else a count and the numbers of that many tiles
} descend_buffers;

FUNCTION u32 tile_of_turn(__global const u32* listed, u32 turn) { return listed ? listed[1 + turn] : turn; }

FUNCTION void descend_index(descent* d, const descent_arguments* a, __global const word* words, u32 length) {
  ROLLED for (u32 level = a->levels; level-- != 0;) {
    descend_nodes(d, 0, words, ~0u);
    words += index_level_words(length, a->leaf_bits + level * index_node_bits(KEY_BYTES), KEY_BYTES);
  }
}

FUNCTION void run(const descent_arguments* a, descend_buffers buffers, __local u32* exchange,
                  __local word* top) {
  const search_operands* s = &a->operands;
  const u32 number = block_index() / a->blocks, block = block_index() - number * a->blocks;
  const u32 tiles =
      buffers.listed ? *buffers.listed : (u32)((a->queries - 1) / (block_threads() * SEARCH_ITEMS)) + 1;
  const offsets at = locate_lane(&s->shape, number);
  searched_lane lane = searched_lane_at(s, at, buffers.keys, buffers.lengths);
  if (block >= tiles) lane.length = 0;
  buffers.queries += at.of[SEARCH_QUERIES];

  // Start to load the first tile's queries, and build the top.
  word next[SEARCH_ITEMS];
  u32 next_tile = block < tiles ? tile_of_turn(buffers.listed, block) : 0;
  load_queries(next, a, buffers.queries, next_tile);
  build_top(top, &s->order, lane, a->top_bits, a->leaf_bits + a->levels * index_node_bits(KEY_BYTES));
  block_barrier();

  // Search tile after tile, while the next tile's queries load.
  ROLLED for (u32 turn = block; turn < tiles; turn += a->blocks) {
    word queries[SEARCH_ITEMS];
    words_of(&s->order, next, queries, SEARCH_ITEMS);
    const u32 tile = next_tile;
    if (turn + a->blocks < tiles) {
      next_tile = tile_of_turn(buffers.listed, turn + a->blocks);
      load_queries(next, a, buffers.queries, next_tile);
    }

    u32 places[SEARCH_ITEMS] = {0};
    if (lane.length != 0) {
      descent d;
      descend_top(&d, queries, s->right, top, a->top_bits);
      descend_index(&d, a, buffers.index + (u64)number * a->index_words, (u32)lane.length);
      descend_leaf(&d, &s->order, lane, a->leaf_bits);
      end_descent(places, &d, lane, 0);
    }
    // The lane's offset is computed again, since keeping it through the descent would spill registers.
    store_places(places, a, buffers.out, locate_lane(&s->shape, afresh(number)).of[SEARCH_OUT], tile);
  }
}
