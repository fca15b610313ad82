// Writes the outputs from the words and positions that top_k_collect left in scratch, a slot to a thread.
// Parameter: KEY_BYTES.

#include "top_k_lane.cl"

FUNCTION void run(const top_k_emit_arguments* a, __local u32* spare, __local void* shared,
                  __global const key_bits* keys, __global const void* values, __global const i32* lengths,
                  __global key_bits* keys_out, __global void* payload_out, __global const key_bits* words,
                  __global const void* positions) {
  const selection* s = &a->select;
  const selection_buffers buffers = {keys, values, keys_out, payload_out};
  const u64 index = (u64)block_index() * block_threads() + thread_index();
  const u64 lane_index = index / s->k, slot = index % s->k;
  if (lane_index >= a->lanes) return;
  const offsets lane = locate_lane(&s->shape, lane_index);
  if (slot < length_of_lane(s, lengths, lane_index)) {
    const u64 position = a->position_bytes == 8 ? ((__global const u64*)positions)[index]
                                                : ((__global const u32*)positions)[index];
    write_slot(s, &buffers, lane, slot, words[index], position);
  } else {
    pad_slot(s, &buffers, lane, slot);
  }
}
