// Ends a segmented top-k that sorted its segments. A thread writes one slot of the outputs, from the
// *numbers* that `number_keys` made of the keys' positions. Within each segment the numbers are in the order
// of their keys, and the negative ones, whose keys are not valid, come last.

#pragma parameters KEY_BYTES

#include "kernels/base/offsets.cl"
#include "kernels/select/segmented/segment_slots.cl"

typedef struct {
  __global const key_bits* keys;
  __global const void* numbers;
  __global const void* offsets;
  __global const u32* descends;
  __global const u64* floors;
  __global key_bits* keys_out;
  __global void* indices_out;
} take_sorted_buffers;

FUNCTION void run(const sorted_segments_arguments* a, take_sorted_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const segment_selection* s = &a->select;
  const u64 place = (u64)block_index() * block_threads() + thread_index();
  const u64 number = place / s->k, slot = place - number * s->k;
  if (number >= a->offsets.segments) return;

  // A batch is one segment here.
  const bool descends = *buffers.descends != 0;
  const segment whole = segment_of_batch(&a->offsets, buffers.offsets, number, 0, descends,
                                         descends ? buffers.floors[number] : 0);

  // Write the key of this rank, or padding if the segment has too few valid keys.
  const i64 position =
      slot < whole.length ? load_index(buffers.numbers, whole.start + slot, a->number_bytes) : -1;
  const segment_outputs out = {buffers.keys_out, buffers.indices_out};
  fill_segment_slot(s, out, number, slot, key_or_padding(s, buffers.keys, position, position >= 0),
                    max(position, (i64)-1));
}
