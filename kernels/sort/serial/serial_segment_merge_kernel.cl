// One thread writes its span of the keys, in a pass that merges the runs of the long segments in pairs.

#pragma parameters KEY_BYTES

#include "kernels/sort/segmented/segments.cl"
#include "kernels/sort/serial/merge_runs.cl"
#include "kernels/sort/serial/serial_sort.h"

typedef struct {
  __global key_bits* keys_out;
  __global u8* values_out;
  __global key_bits* other_keys;
  __global u8* other_values;
  __global const span_entry* entries;
} serial_segment_merge_buffers;

FUNCTION void run(const serial_segments_arguments* a, serial_segment_merge_buffers buffers,
                  __local u32* exchange, __local u8* shared) {
  const sides both = {buffers.keys_out, buffers.values_out, buffers.other_keys, buffers.other_values};
  const u64 span_start = (u64)block_index() * a->span, span_end = span_start + a->span;
  const u64 run_length = (u64)a->tile << a->pass;

  // A long segment exceeds a span, so one that reaches into this span is its entry or the next span's.
  __global const span_entry* entries = buffers.entries + block_index();
  ROLLED for (u32 i = 0; i < (entries[0].index == entries[1].index ? 1 : 2); ++i) {
    const u64 start = entries[i].start, length = entries[i].end - start;
    if (length <= run_length || start >= span_end) continue;
    const u32 passes_left = merge_passes(length, a->tile) - a->pass;
    merge_span(&a->operands.order, side_of(&a->operands, both, passes_left, start),
               side_of(&a->operands, both, passes_left - 1, start), length, run_length,
               max(span_start, start) - start, min(span_end - start, length), a->piece,
               ordering_room_in(shared, a->room));
  }
}
