// Finds the accesses that a `work_split` gives a thread. Each moves VECTOR_LENGTH elements.

#pragma parameters VECTOR_LENGTH

#include "kernels/base/layout.cl"
#include "kernels/reduce/work_split.h"

typedef struct {
  u64 block_lane;  // the block's first
  u32 part, slot, phase;
  u32 count;      // of accesses; 0 beyond the last lane
  offsets first;  // of the first access
  offsets step;   // from one access to the next
} thread_work;

FUNCTION u32 lanes_in_slot(const work_split* s) { return s->across ? VECTOR_LENGTH : 1; }

FUNCTION thread_work work_of_thread(const work_split* s, u32 block) {
  const u32 outer = quotient(block, s->by_inner_count);
  const u32 inner = block - outer * s->inner_count;
  const u32 fast_log2 = s->across ? s->slots_log2 : s->phases_log2;
  const u32 fast = thread_index() & ((1u << fast_log2) - 1), slow = thread_index() >> fast_log2;
  thread_work mine;
  mine.block_lane = (u64)(s->across ? inner : outer) * (lanes_in_slot(s) << s->slots_log2);
  mine.part = s->across ? outer : inner;
  mine.slot = s->across ? fast : slow;
  mine.phase = s->across ? slow : fast;

  const u64 lane = mine.block_lane + mine.slot * lanes_in_slot(s);
  const u64 access = (u64)mine.part * (s->run << s->phases_log2) + mine.phase;
  const u64 remaining =
      lane < s->lanes && access < s->length ? ((s->length - access - 1) >> s->phases_log2) + 1 : 0;
  mine.count = remaining < s->run ? (u32)remaining : s->run;
  mine.first = locate_lane(&s->shape, lane);
  UNROLL for (int k = 0; k < MAX_OPERANDS; ++k) {
    const i64 stride = s->shape.axis[0].stride[k] * (s->across ? 1 : VECTOR_LENGTH);
    mine.first.of[k] += (i64)access * stride;
    mine.step.of[k] = (i64)((u64)stride << s->phases_log2);
  }
  return mine;
}
