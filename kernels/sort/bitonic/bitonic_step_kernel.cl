// One step of the bitonic sort whose comparators reach further than a tile, a comparator to a thread.

#pragma parameters KEY_BYTES

#include "kernels/sort/bitonic/bitonic.cl"

typedef struct {
  __global key_bits* keys;
  __global u64* positions;
  __global const u64* lane_ends;
} bitonic_step_buffers;

FUNCTION void run(const bitonic_arguments* a, bitonic_step_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const u64 lower = lower_end((u64)block_index() * block_threads() + thread_index(), a->distance);
  const u64 upper = upper_end(lower, a->stage, a->distance);
  if (!is_element(a, buffers.lane_ends, upper)) return;

  __global key_bits* first = buffers.keys + locate_element(a, lower).of[KEYS_OUT];
  __global key_bits* second = buffers.keys + locate_element(a, upper).of[KEYS_OUT];
  const key_bits first_key = *first;
  const u64 first_position = a->stable ? buffers.positions[dense_index(a, lower)] : 0;
  const u64 second_position = a->stable ? buffers.positions[dense_index(a, upper)] : 0;
  if (!out_of_order(a, first_key, first_position, *second, second_position)) return;

  *first = *second;
  *second = first_key;
  if (!a->stable) return;
  buffers.positions[dense_index(a, lower)] = second_position;
  buffers.positions[dense_index(a, upper)] = first_position;
}
