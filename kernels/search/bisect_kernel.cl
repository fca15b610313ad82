// A binary search for each query, where a lane has too few queries to repay anything more.

#pragma parameters KEY_BYTES

#include "kernels/search/searched_lane.cl"
#include "kernels/thread/search.cl"

typedef struct {
  __global void* out;
  __global const key_bits* queries;
  __global const key_bits* keys;
  __global const void* lengths;
} bisect_buffers;

FUNCTION void run(const bisect_arguments* a, bisect_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const search_operands* s = &a->operands;
  const u64 number = (u64)block_index() * block_threads() + thread_index();
  if (number >= a->count) return;
  const offsets at = locate(&s->shape, 0, s->shape.rank, min(number * a->step, a->last));
  const searched_lane lane = searched_lane_at(s, at, buffers.keys, buffers.lengths);
  const word query = word_of(&s->order, buffers.queries[at.of[SEARCH_QUERIES]]);
  u64 place = 0;
  BISECT(u64, place, lane.length,
         precedes(word_of(&s->order, lane.keys[(i64)probe * lane.stride]), query, s->right));
  store_index(buffers.out, a->step == 1 ? at.of[SEARCH_OUT] : (i64)number, place, s->index_bytes);
}
