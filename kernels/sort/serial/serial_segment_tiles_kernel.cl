// One thread sorts the tiles that start in its span of the keys. A tile is a segment, or a part of a long
// one.

#pragma parameters KEY_BYTES

#include "kernels/base/offsets.cl"
#include "kernels/sort/segmented/segments.cl"
#include "kernels/sort/serial/moves.cl"
#include "kernels/sort/serial/serial_sort.h"

typedef struct {
  __global key_bits* keys;
  __global u8* values;
  __global key_bits* keys_out;
  __global u8* values_out;
  __global key_bits* other_keys;
  __global u8* other_values;
  __global const void* offsets;
  __global const span_entry* entries;
} serial_segment_tiles_buffers;

FUNCTION void run(const serial_segments_arguments* a, serial_segment_tiles_buffers buffers,
                  __local u32* exchange, __local u8* shared) {
  const ordering_room room = ordering_room_in(shared, a->room);
  const records from = all_records(&a->operands, KEYS, buffers.keys, buffers.values);
  const sides both = {buffers.keys_out, buffers.values_out, buffers.other_keys, buffers.other_values};
  const u64 span_start = (u64)block_index() * a->span, span_end = span_start + a->span;
  u64 start = buffers.entries[block_index()].start, end;
  ROLLED for (u64 index = buffers.entries[block_index()].index;
              index < a->offsets.segments && start < span_end; ++index, start = end) {
    end = max(start, clamped_offset(&a->offsets, buffers.offsets, index + 1));

    // At most one of a segment's tiles starts in the span.
    const u64 first =
        start >= span_start ? start : span_start + a->tile - 1 - (span_start - start - 1) % a->tile;
    if (first >= min(end, span_end)) continue;
    const u32 passes = end - start <= a->tile ? 0 : merge_passes(end - start, a->tile);
    sort_range(&a->operands.order, from, side_of(&a->operands, both, passes, 0), first,
               (u32)min((u64)a->tile, end - first), room);
  }
}
