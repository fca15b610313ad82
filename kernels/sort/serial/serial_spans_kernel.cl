// One thread goes through all offsets, and writes the entry of each span of the keys and of one more.

#include "kernels/base/offsets.cl"
#include "kernels/sort/serial/serial_sort.h"

typedef struct {
  __global const void* offsets;
  __global span_entry* entries;
} serial_spans_buffers;

FUNCTION void run(const serial_segments_arguments* a, serial_spans_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const offset_list list = a->offsets;
  u64 span = 0, span_start = 0, end = clamped_offset(&list, buffers.offsets, 0);
  for (u64 index = 0; index < list.segments; ++index) {
    const u64 start = end;
    end = max(start, clamped_offset(&list, buffers.offsets, index + 1));
    ROLLED for (; span_start < end; ++span, span_start += a->span) {
      const span_entry entry = {index, start, end};
      buffers.entries[span] = entry;
    }
  }
  const span_entry none = {list.segments, end, end};
  ROLLED for (; span <= a->spans; ++span) buffers.entries[span] = none;
}
