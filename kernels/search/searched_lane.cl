// Finds a lane of sorted keys, loads a tile of its queries, and stores their results.

#pragma parameters KEY_BYTES

#include "kernels/base/hints.cl"
#include "kernels/base/layout.cl"
#include "kernels/base/per_lane.cl"
#include "kernels/base/widths.cl"
#include "kernels/order/key_order.cl"
#include "kernels/search/search.h"

typedef struct {
  __global const key_bits* keys;
  i64 stride;
  u64 length;
} searched_lane;

FUNCTION searched_lane searched_lane_at(const search_operands* s, offsets at, __global const key_bits* keys,
                                        __global const void* lengths) {
  const i64 length = per_lane_integer(s->lengths, lengths, at.of[SEARCH_LENGTHS]);
  const searched_lane found = {keys + at.of[SEARCH_KEYS], s->key_stride,
                               min((u64)max(length, (i64)0), s->capacity)};
  return found;
}

// For a lane of 1 to 2^31 keys. A position past the end gives the last key.
FUNCTION word key_or_last(searched_lane lane, u32 position) {
  return lane.keys[min(position, (u32)lane.length - 1) * lane.stride];
}

// The first of this thread's queries in a tile. The others follow `block_threads()` apart.
FUNCTION u64 first_query_in(u32 tile) {
  return (u64)tile * (block_threads() * SEARCH_ITEMS) + afresh(thread_index());
}

// A query past the end is read as the last.
FUNCTION void load_queries(word* keys, const descent_arguments* a, __global const key_bits* queries,
                           u32 tile) {
  const u64 first = first_query_in(tile);
  const layout* shape = &a->operands.shape;
  if (shape->lane_rank == 1 && first + (SEARCH_ITEMS - 1) * block_threads() < a->queries) {
    const i64 stride = shape->axis[0].stride[SEARCH_QUERIES];
    queries += (i64)first * stride;
    UNROLL for (int j = 0; j < SEARCH_ITEMS; ++j, queries += block_threads() * stride) keys[j] = *queries;
  } else {
    UNROLL for (int j = 0; j < SEARCH_ITEMS; ++j) {
      const u64 number = min(first + j * block_threads(), a->queries - 1);
      keys[j] = queries[locate(shape, 0, shape->lane_rank, number).of[SEARCH_QUERIES]];
    }
  }
}

// `out` is where the operand starts, and `lane` the offset of the lane in it.
FUNCTION void store_places(const u32* places, const descent_arguments* a, __global void* out, i64 lane,
                           u32 tile) {
  const u64 first = first_query_in(tile);
  const layout* shape = &a->operands.shape;
  const u32 bytes = a->operands.index_bytes;
  if (shape->lane_rank == 1 && first + (SEARCH_ITEMS - 1) * block_threads() < a->queries) {
    const i64 stride = shape->axis[0].stride[SEARCH_OUT];
    i64 at = lane + (i64)first * stride;
    UNROLL for (int j = 0; j < SEARCH_ITEMS; ++j, at += block_threads() * stride)
        store_index(out, at, places[j], bytes);
  } else {
    UNROLL for (int j = 0; j < SEARCH_ITEMS; ++j) {
      const u64 number = first + j * block_threads();
      if (number < a->queries) {
        store_index(out, lane + locate(shape, 0, shape->lane_rank, number).of[SEARCH_OUT], places[j], bytes);
      }
    }
  }
}
