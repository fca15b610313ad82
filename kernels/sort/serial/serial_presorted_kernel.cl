// Spares the radix sort the lanes that are in order or in reverse order, as it is no faster on those. One
// thread takes a chunk of a lane. A first launch notes each chunk's trend. A second moves the lanes whose
// chunks agree, and gives those a length of 0.

#pragma parameters KEY_BYTES

#include "kernels/sort/lanes.cl"
#include "kernels/sort/serial/moves.cl"
#include "kernels/sort/serial/serial_sort.h"

// Equal keys must keep their order, so a lane that has any does not fall.
enum { RISES = 1, FALLS = 2 };

typedef struct {
  __global key_bits* keys;
  __global u8* values;
  __global key_bits* keys_out;
  __global u8* payload_out;
  __global const u64* lane_ends;
  __global u8* trends;
  __global u64* unsorted_ends;
} serial_presorted_buffers;

// Of the keys [first, end) and the one after them. Most lanes have no trend, which the first piece shows.
FUNCTION u32 trend_of(const serial_presorted_arguments* a, records from, u64 first, u64 end, u64 length,
                      __local word* words) {
  u32 trend = a->in_place ? RISES : RISES | FALLS;
  ROLLED for (; first < end && trend != 0; first += a->piece) {
    const u32 count = (u32)min((u64)a->piece + 1, length - first);
    load_range(&a->operands.order, from, first, count, words);
    const u32 descents = survey_words(words, count).descents;
    trend &= (descents == 0 ? RISES : 0) | (descents == count - 1 ? FALLS : 0);
  }
  return trend;
}

FUNCTION void run(const serial_presorted_arguments* a, serial_presorted_buffers buffers,
                  __local u32* exchange, __local word* words) {
  const u64 lane = block_index() / a->lane_chunks, start = block_index() % a->lane_chunks * a->chunk;
  const u64 length = buffers.lane_ends ? buffers.lane_ends[lane] : a->operands.shape.axis[0].extent;
  const u64 end = min(start + a->chunk, length);
  const records from = lane_records(&a->operands, KEYS, lane, buffers.keys, buffers.values);
  if (!a->moves) {
    buffers.trends[block_index()] = (u8)trend_of(a, from, start, end, length, words);
    return;
  }

  u32 trend = RISES | FALLS;
  ROLLED for (u32 i = 0; i < a->lane_chunks; ++i) trend &= buffers.trends[lane * a->lane_chunks + i];
  if (start == 0) buffers.unsorted_ends[lane] = trend != 0 ? 0 : length;
  records to = lane_records(&a->operands, KEYS_OUT, lane, buffers.keys_out, buffers.payload_out);
  if (trend == FALLS) {
    to = records_after(to, length - 1);
    to.key_stride = -to.key_stride;
    to.payload_stride = -to.payload_stride;
  }
  ROLLED for (u64 first = start; first < end && trend != 0; first += a->piece) {
    const two_ranges ranges = {first, first, (u32)min((u64)a->piece, end - first), 0};
    move_in_order(from, ranges, 0, records_after(to, first), words);
  }
}
