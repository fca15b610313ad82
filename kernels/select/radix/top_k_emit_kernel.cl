// Writes the outputs from the words and positions that top_k_collect left in scratch, a slot to a thread.

#pragma parameters KEY_BYTES

#include "kernels/select/radix/radix.h"
#include "kernels/select/selection.cl"

typedef struct {
  __global const key_bits* keys;
  __global const void* values;
  __global key_bits* keys_out;
  __global void* payload_out;
  __global const key_bits* words;
  __global const void* positions;
} top_k_emit_buffers;

FUNCTION void run(const top_k_emit_arguments* a, top_k_emit_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const selection* s = &a->select;
  const selection_memory memory = {buffers.keys, buffers.values, buffers.keys_out, buffers.payload_out};
  const u64 lane_index = ((u64)(block_index() / a->lane_blocks) << a->lane_shift) +
                         (thread_index() & ((1u << a->lane_shift) - 1));
  const u64 slot =
      ((u64)(block_index() % a->lane_blocks) * block_threads() + thread_index()) >> a->lane_shift;
  if (lane_index >= a->lanes || slot >= s->k) return;
  const u64 index = lane_index * a->slots + slot;
  const offsets lane = locate_lane(&s->shape, lane_index);
  const u64 position = a->position_bytes == 8 ? ((__global const u64*)buffers.positions)[index]
                                              : ((__global const u32*)buffers.positions)[index];
  if (position < s->shape.axis[0].extent) {
    write_slot(s, &memory, lane, slot, buffers.words[index], position);
  } else {
    pad_slot(s, &memory, lane, slot);
  }
}
