// One thread selects the first k of each chunk of a batch. A chunk is a lane or a part of one.

#pragma parameters KEY_BYTES

#include "kernels/thread/serial/ordering.cl"

#pragma instantiate "kernels/select/serial/candidates.cl" with SPACE = __local

typedef struct {
  __global const key_bits* keys;
  __global const void* values;
  __global const i32* lengths;
  __global const u8* valid;
  __global key_bits* keys_out;
  __global void* payload_out;
  __global void* filled_out;  // the next round's mask if the call has one, and otherwise its lengths
} serial_top_k_buffers;

// Without a mask the first slots are the filled ones, since every chunk but the last is at least k long.
FUNCTION void note_filled_slots(const serial_top_k_arguments* a, __global void* filled_out, u64 chunk,
                                u64 length, u32 filled) {
  const u32 k = (u32)a->select.k;
  if (a->select.has_valid) {
    ROLLED for (u32 slot = 0; slot < k; ++slot)((__global u8*)filled_out)[chunk * k + slot] = slot < filled;
  } else if (a->select.has_lengths && chunk % a->lane_chunks == 0) {
    ((__global i32*)filled_out)[chunk / a->lane_chunks] =
        (u32)length / a->chunk_length * k + min(k, (u32)length % a->chunk_length);
  }
}

FUNCTION void run(const serial_top_k_arguments* a, serial_top_k_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const selection* s = &a->select;
  const selection_memory memory = {buffers.keys, buffers.values, buffers.keys_out, buffers.payload_out};
  const ordering_layout arrays = lay_out_ordering(a->candidates, sizeof(word));
  const ordering_room room = ordering_room_in(shared, arrays);
  const u32 k = (u32)s->k;
  const u64 first = (u64)block_index() * a->batch, end = min(first + a->batch, a->chunks);
  ROLLED for (u64 index = first; index < end; ++index) {
    // Find the chunk.
    const u64 lane_index = a->lane_chunks == 1 ? index : index / a->lane_chunks;
    const u64 part = index - lane_index * a->lane_chunks, start = part * a->chunk_length;
    const offsets lane = locate_lane(&s->shape, lane_index);
    const u64 length = length_of_lane(s, buffers.lengths, lane_index);
    lane_chunk chunk = chunk_of_lane(s, buffers.keys, lane, length, start, a->chunk_length);
    mask_chunk(&chunk, s, buffers.valid, lane_index, start);

    // Gather the candidates. Sorting a few more is faster than dropping them.
    candidate_list list = {room.words, (__local u32*)(shared + arrays.bytes), 0};
    gather_candidates(&list, &s->order, &chunk, k, s->sorted ? min(2 * k + 2, k / 8 + 24) : 0, a->sieve);
    __local const u16* order = s->sorted ? order_words(room, list.count) : 0;

    // Write the first k and any padding.
    const u32 filled = min(k, list.count);
    ROLLED for (u32 slot = 0; slot < filled; ++slot) {
      const u32 source = order ? order[slot] : slot;
      write_slot(s, &memory, lane, part * k + slot, list.words[source], start + list.positions[source]);
    }
    ROLLED for (u32 slot = filled; slot < k; ++slot) pad_slot(s, &memory, lane, part * k + slot);
    if (a->lane_chunks > 1) note_filled_slots(a, buffers.filled_out, index, length, filled);
  }
}
