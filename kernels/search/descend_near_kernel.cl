// A fast path for sorted queries in one lane. A block takes a tile of queries. If they all lie between the
// tile's first query and the next tile's first, it searches only the keys between those two queries' places,
// and needs no index. Otherwise it lists the tile for descend_kernel.cl.

#pragma parameters KEY_BYTES

#include "kernels/block/vote.cl"
#include "kernels/search/descent.cl"

typedef struct {
  __global void* out;
  __global const key_bits* queries;
  __global const key_bits* keys;
  __global const u32* edges;  // the place of each tile's first query, and then of the last query
  __global u32* listed;       // a count, which starts at 0, and the numbers of that many tiles
} descend_near_buffers;

FUNCTION word edge_query(const descent_arguments* a, __global const key_bits* queries, u32 tile) {
  const u64 number = min((u64)tile * block_threads() * SEARCH_ITEMS, a->queries - 1);
  return word_of(&a->operands.order, queries[(i64)number * a->operands.shape.axis[0].stride[SEARCH_QUERIES]]);
}

FUNCTION void run(const descent_arguments* a, descend_near_buffers buffers, __local u32* exchange,
                  __local word* top) {
  const search_operands* s = &a->operands;
  const u32 tile = block_index(), start = buffers.edges[tile], end = buffers.edges[tile + 1];

  // Check that the queries lie between the edges. Unsorted ones mostly show in the order of the next three
  // edges, which saves loading them.
  bool strays = end < start || buffers.edges[min(tile + 2, grid_blocks())] < end;
  word queries[SEARCH_ITEMS] = {0};
  if (!strays) load_queries(queries, a, buffers.queries, tile);
  const word least = edge_query(a, buffers.queries, tile),
             greatest = edge_query(a, buffers.queries, tile + 1);
  words_of(&s->order, queries, queries, SEARCH_ITEMS);
  UNROLL for (int j = 0; j < SEARCH_ITEMS; ++j) strays |= (queries[j] < least) | (queries[j] > greatest);
  const bool is_near = !block_any(strays, exchange);
  if (!is_near && thread_index() == 0) buffers.listed[1 + atomic_inc(buffers.listed)] = tile;

  // Search the keys between the edges as a lane of their own.
  const searched_lane lane = {buffers.keys + start * s->key_stride, s->key_stride, is_near ? end - start : 0};
  const u32 bits = lane.length > 1 ? 32 - clz((u32)lane.length - 1) : 0;
  const u32 top_bits = min(bits, a->top_bits), leaf_bits = bits - top_bits;
  build_top(top, &s->order, lane, top_bits, leaf_bits);
  block_barrier();
  u32 places[SEARCH_ITEMS];
  UNROLL for (int j = 0; j < SEARCH_ITEMS; ++j) places[j] = start;
  if (lane.length != 0) {
    descent d;
    descend_top(&d, queries, s->right, top, top_bits);
    descend_keys(&d, &s->order, lane, leaf_bits, leaf_bits);
    end_descent(places, &d, lane, start);
  }
  if (is_near) store_places(places, a, buffers.out, 0, tile);
}
