// A thread does a binary search for one query. This serves lanes with too few queries to repay the stages of
// search.h, and finds the `edges` for `descend_near`.

#pragma parameters KEY_BYTES

#include "kernels/search/searched_lane.cl"
#include "kernels/thread/search.cl"

typedef struct {
  __global void* out;
  __global const key_bits* queries;
  __global const key_bits* keys;
  __global const void* lengths;
} bisect_buffers;

FUNCTION u32 place_among_dense(key_order order, const u32 kind, searched_lane lane, word key, bool right) {
  order.kind = kind;
  return count_preceding(&order, lane.keys, (u32)lane.length, word_of(&order, key), right);
}

// The usual lane is searched in 32 bits, with one branch on the kind of order for all comparisons.
FUNCTION u64 place_in_lane(const key_order* order, searched_lane lane, word key, bool right) {
  if (lane.stride == 1 && lane.length >> 31 == 0) {
    if (kind_of_order(order) == ORDER_INTEGERS)
      return place_among_dense(*order, ORDER_INTEGERS, lane, key, right);
    if (kind_of_order(order) == ORDER_FLOAT_VALUES)
      return place_among_dense(*order, ORDER_FLOAT_VALUES, lane, key, right);
  }
  const word query = word_of(order, key);
  u64 place = 0;
  BISECT(u64, place, lane.length,
         precedes(word_of(order, lane.keys[(i64)probe * lane.stride]), query, right));
  return place;
}

FUNCTION void run(const bisect_arguments* a, bisect_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const search_operands* s = &a->operands;
  const u64 number = (u64)block_index() * block_threads() + thread_index();
  if (number >= a->count) return;
  const offsets at = locate(&s->shape, 0, s->shape.rank, min(number * a->step, a->last));
  const searched_lane lane = searched_lane_at(s, at, buffers.keys, buffers.lengths);
  const u64 place = place_in_lane(&s->order, lane, buffers.queries[at.of[SEARCH_QUERIES]], s->right);
  store_index(buffers.out, a->step == 1 ? at.of[SEARCH_OUT] : (i64)number, place, s->index_bytes);
}
