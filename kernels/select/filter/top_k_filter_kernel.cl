// A block selects the first k of a chunk of a lane. MASKED says whether the call has a mask.

#pragma parameters KEY_BYTES MASKED

#include "kernels/select/filter/filter.cl"

// One thread finds the block's chunk, which spares the others the instructions and the registers. Where a
// lane without a mask has several chunks, `lengths_out` gets how many slots they fill. These are the first
// slots, since every chunk but the last is at least k long.
FUNCTION void note_chunk(const top_k_filter_arguments* a, __local filter_notes* notes,
                         __global const i32* lengths, __global i32* lengths_out) {
  const selection* s = &a->select;
  const u32 lane_index = quotient(block_index(), a->by_chunks),
            chunk_index = block_index() - lane_index * a->chunks;
  const offsets lane = locate_lane(&s->shape, lane_index);
  const u64 length = length_of_lane(s, lengths, lane_index), start = (u64)chunk_index * a->chunk_length;
  *(__local offsets*)notes->lane = lane;
  notes->first_key = offset_in_lane(s, lane, TOP_K_KEYS, start);
  if (MASKED) notes->first_valid = locate_extra(s->valid, lane_index, start);
  notes->chunk_length = length_of_chunk(length, start, a->chunk_length);
  notes->chunk_index = chunk_index;
  if (!MASKED && s->has_lengths && a->chunks > 1 && chunk_index == 0) {
    const u32 k = (u32)s->k;
    lengths_out[lane_index] = (u32)length / a->chunk_length * k + min(k, (u32)length % a->chunk_length);
  }
}

typedef struct {
  __global const key_bits* keys;
  __global const void* values;
  __global const i32* lengths;
  __global const u8* valid;
  __global key_bits* keys_out;
  __global void* payload_out;
  __global void* filled_out;  // the next round's mask if MASKED, and otherwise its lengths
} top_k_filter_buffers;

FUNCTION void run(const top_k_filter_arguments* a, top_k_filter_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const selection* s = &a->select;
  const selection_memory memory = {buffers.keys, buffers.values, buffers.keys_out, buffers.payload_out};
  const u32 k = (u32)s->k;
  __local filter_notes* notes = (__local filter_notes*)shared;

  // Find the chunk.
  if (thread_index() == 0) note_chunk(a, notes, buffers.lengths, (__global i32*)buffers.filled_out);
  block_barrier();
  const lane_chunk chunk = {buffers.keys + notes->first_key,
                            s->shape.axis[0].stride[TOP_K_KEYS],
                            notes->chunk_length,
                            MASKED,
                            MASKED ? buffers.valid + notes->first_valid : buffers.valid,
                            s->valid.stride};

  // Gather the candidates, and put them into bins.
  ranking ranks;
  const u32 count = filter_chunk(&ranks, &s->order, &chunk, k, s->sorted, a->method, shared, exchange);

  // Rank them within their bins, and write the first k and any padding.
  const offsets lane = *(__local offsets*)notes->lane;
  const u64 start = (u64)notes->chunk_index * a->chunk_length, first_slot = (u64)notes->chunk_index * k;
  ROLLED for (u32 place = thread_index(); place < min(count, k + a->method.crowd); place += block_threads()) {
    candidate found;
    const u32 rank = rank_of_place(&ranks, place, k, s->sorted, &found);
    if (rank < k) write_slot(s, &memory, lane, first_slot + rank, found.sorted, start + found.position);
  }
  ROLLED for (u32 slot = count + thread_index(); slot < k; slot += block_threads()) {
    pad_slot(s, &memory, lane, first_slot + slot);
  }

  // Under a mask any chunk may leave slots empty, so the next round gets a mask too.
  if (MASKED && a->chunks > 1) {
    __global u8* filled = (__global u8*)buffers.filled_out + (u64)block_index() * k;
    ROLLED for (u32 slot = thread_index(); slot < k; slot += block_threads()) filled[slot] = slot < count;
  }
}
