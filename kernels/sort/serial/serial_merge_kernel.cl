// One thread writes a span of a lane, in a pass that merges its sorted runs in pairs.

#pragma parameters KEY_BYTES

#include "kernels/sort/lanes.cl"
#include "kernels/sort/serial/merge_runs.cl"
#include "kernels/sort/serial/serial_sort.h"

typedef struct {
  __global key_bits* keys;
  __global u8* values;
  __global key_bits* keys_out;
  __global u8* payload_out;
  __global const u64* lane_ends;
} serial_merge_buffers;

FUNCTION void run(const serial_merge_arguments* a, serial_merge_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const u64 lane = block_index() / a->lane_spans, first = (u64)(block_index() % a->lane_spans) * a->span;
  const u64 length = buffers.lane_ends ? buffers.lane_ends[lane] : a->operands.shape.axis[0].extent;
  merge_span(&a->operands.order, lane_records(&a->operands, KEYS, lane, buffers.keys, buffers.values),
             lane_records(&a->operands, KEYS_OUT, lane, buffers.keys_out, buffers.payload_out), length,
             a->run, first, min(first + a->span, length), a->piece, ordering_room_in(shared, a->room));
}
