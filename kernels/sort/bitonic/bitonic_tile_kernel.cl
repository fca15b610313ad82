// All the steps of the bitonic sort that stay within a tile: every stage up to the tile's size in the first
// launch, and the last steps of one stage in each later one. The launch of the last stage writes the payload.

#pragma parameters KEY_BYTES

#include "kernels/base/widths.cl"
#include "kernels/sort/bitonic/bitonic.cl"

FUNCTION void compare_in_tile(const bitonic_arguments* a, __local key_bits* keys, __local u64* positions,
                              u32 lower, u32 upper) {
  const key_bits key = keys[lower];
  const u64 position = a->stable ? positions[lower] : 0;
  if (!out_of_order(a, key, position, keys[upper], a->stable ? positions[upper] : 0)) return;
  keys[lower] = keys[upper];
  keys[upper] = key;
  if (!a->stable) return;
  positions[lower] = positions[upper];
  positions[upper] = position;
}

typedef struct {
  __global const key_bits* keys;
  __global const void* values;
  __global key_bits* keys_out;
  __global void* payload_out;
  __global u64* positions;
  __global const u64* lane_ends;
} bitonic_tile_buffers;

// `values` is a copy whose lanes are dense.
FUNCTION void run(const bitonic_arguments* a, bitonic_tile_buffers buffers, __local u32* exchange,
                  __local key_bits* tile_keys) {
  const u32 tile = 1u << a->tile_bits;
  const u64 first = (u64)block_index() << a->tile_bits;
  const bool first_launch = a->stage <= a->tile_bits;
  __local u64* tile_positions =
      (__local u64*)((__local u8*)tile_keys +
                     lay_out_bitonic_tile(a->tile_bits, KEY_BYTES, a->stable).positions);

  // Load the tile, from the inputs at first and later from the outputs.
  for (u32 i = thread_index(); i < tile; i += block_threads()) {
    if (!is_element(a, buffers.lane_ends, first + i)) continue;
    const offsets at = locate_element(a, first + i);
    tile_keys[i] = first_launch ? buffers.keys[at.of[KEYS]] : buffers.keys_out[at.of[KEYS_OUT]];
    if (a->stable)
      tile_positions[i] =
          first_launch ? position_in_lane(a, first + i) : buffers.positions[dense_index(a, first + i)];
  }
  block_barrier();

  // Run the steps.
  for (u32 stage = first_launch ? 1 : a->stage; stage <= a->stage; ++stage) {
    for (u32 steps = min(stage, a->tile_bits); steps > 0; --steps) {
      for (u32 comparator = thread_index(); comparator < tile / 2; comparator += block_threads()) {
        const u32 lower = (u32)lower_end(comparator, steps - 1);
        const u32 upper = (u32)upper_end(lower, stage, steps - 1);
        if (is_element(a, buffers.lane_ends, first + upper))
          compare_in_tile(a, tile_keys, tile_positions, lower, upper);
      }
      block_barrier();
    }
  }

  // Store the keys, and the positions or at last the payload.
  for (u32 i = thread_index(); i < tile; i += block_threads()) {
    if (!is_element(a, buffers.lane_ends, first + i)) continue;
    const offsets at = locate_element(a, first + i);
    if (buffers.keys_out) buffers.keys_out[at.of[KEYS_OUT]] = tile_keys[i];
    if (a->stage < a->lane_bits) {
      if (a->stable) buffers.positions[dense_index(a, first + i)] = tile_positions[i];
    } else if (buffers.values) {
      const i64 source = at.of[VALUES] + (i64)(tile_positions[i] - position_in_lane(a, first + i));
      WITH_WIDTH(a->operands.value_bytes, ((__global element*)buffers.payload_out)[at.of[PAYLOAD_OUT]] =
                                              ((__global const element*)buffers.values)[source]);
    } else if (buffers.payload_out) {
      store_index(buffers.payload_out, at.of[PAYLOAD_OUT], tile_positions[i], a->operands.payload_bytes);
    }
  }
}
