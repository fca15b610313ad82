// Reads the offsets of segments; offsets.h says what they mean.

#include "kernels/base/offsets.h"
#include "kernels/base/widths.cl"

enum { SEARCHED_OFFSETS = 4 };  // a thread has this many loads in flight

FUNCTION u64 clamped_offset(const offset_list* list, __global const void* offsets, u64 index) {
  const i64 offset = load_index(offsets, (i64)index * list->stride, list->bytes);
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

FUNCTION bool any_descends(const offset_list* list, __global const void* offsets, u64 first, u64 step,
                           const u32 bytes) {
  i64 starts[SEARCHED_OFFSETS], ends[SEARCHED_OFFSETS], at = (i64)first * list->stride;
  UNROLL for (int j = 0; j < SEARCHED_OFFSETS; ++j, first += step, at += (i64)step * list->stride) {
    starts[j] = first < list->segments ? load_index(offsets, at, bytes) : 0;
    ends[j] = first < list->segments ? load_index(offsets, at + list->stride, bytes) : 0;
  }
  bool seen = false;
  UNROLL for (int j = 0; j < SEARCHED_OFFSETS; ++j) seen |= ends[j] < starts[j];
  return seen;
}

// Whether one of every `step`-th segment from `first` on ends before it starts, before any clamping.
FUNCTION bool sees_descent(const offset_list* list, __global const void* offsets, u64 first, u64 step) {
  bool seen = false;
  ROLLED for (; first < list->segments; first += SEARCHED_OFFSETS * step) {
    seen |= list->bytes == 8 ? any_descends(list, offsets, first, step, 8)
                             : any_descends(list, offsets, first, step, 4);
  }
  return seen;
}

// Whether this thread learns of a descent: from the `searches` blocks of find_descents, or with none from the
// offsets themselves. A block's threads share that work.
FUNCTION bool learns_of_descent(const offset_list* list, __global const void* offsets,
                                __global const u32* descents, u32 searches) {
  bool seen = searches == 0 && sees_descent(list, offsets, thread_index(), block_threads());
  for (u32 i = thread_index(); i < searches; i += block_threads()) seen |= descents[i] != 0;
  return seen;
}
