// Reads the offsets of segments; offsets.h says what they mean.

#include "kernels/base/offsets.h"

FUNCTION u64 clamped_offset(const offset_list* list, __global const void* offsets, u64 index) {
  const i64 at = (i64)index * list->stride;
  const i64 offset =
      list->bytes == 8 ? ((__global const i64*)offsets)[at] : ((__global const i32*)offsets)[at];
  return offset < 0 ? 0 : min((u64)offset, list->keys);
}

// The largest of `floor` and the offsets [first, end).
FUNCTION u64 largest_offset(const offset_list* list, __global const void* offsets, u64 first, u64 end,
                            u64 floor) {
  ROLLED for (u64 i = first; i < end; ++i) floor = max(floor, clamped_offset(list, offsets, i));
  return floor;
}

typedef struct {
  u64 start;
  u64 length;
} segment;

// Segment i of a batch. Its floor only counts if some offset `descends`.
FUNCTION segment segment_of_batch(const offset_list* list, __global const void* offsets, u64 batch, u32 i,
                                  bool descends, u64 floor) {
  const u64 first = batch * list->batch;
  segment found;
  found.start = clamped_offset(list, offsets, first + i);
  const u64 end = clamped_offset(list, offsets, first + i + 1);
  if (descends) found.start = largest_offset(list, offsets, first, first + i, max(found.start, floor));
  found.length = max(end, found.start) - found.start;
  return found;
}

// Whether one of this thread's segments ends before it starts. The whole grid shares the segments.
FUNCTION bool sees_descent(const offset_list* list, __global const void* offsets) {
  const u64 threads = (u64)grid_blocks() * block_threads();
  bool seen = false;
  for (u64 i = (u64)block_index() * block_threads() + thread_index(); i < list->segments; i += threads) {
    seen |= clamped_offset(list, offsets, i + 1) < clamped_offset(list, offsets, i);
  }
  return seen;
}
