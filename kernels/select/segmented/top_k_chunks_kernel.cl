// Blocks take one listed chunk after another, and select its first k; see segment_top_k.h. The second round
// reads what the first wrote for the parts of split segments: keys, their mask, and their `origins`, the
// positions among the caller's keys.

#pragma parameters KEY_BYTES

#include "kernels/select/filter/filter.cl"
#include "kernels/select/segmented/segment_slots.cl"

typedef struct {
  __global const key_bits* keys;
  __global const u8* valid;
  __global const listed_chunk* chunks;
  __global u32* counters;
  __global key_bits* part_keys;
  __global u8* part_valid;
  __global u64* origins;
  __global key_bits* keys_out;
  __global void* indices_out;
} top_k_chunks_buffers;

// Fills a slot with the chunk's key at a position if it `exists`, and otherwise with padding.
FUNCTION void fill_chunk_slot(const top_k_chunks_arguments* a, top_k_chunks_buffers buffers,
                              __global const listed_chunk* listed, u32 slot, u32 position, bool exists) {
  const segment_selection* s = &a->select;
  const u64 from = listed->start + position;
  const key_bits key = key_or_padding(s, buffers.keys, from, exists);
  const u64 index = !exists ? ~(u64)0 : a->round == 0 ? from : buffers.origins[from];
  if (listed->is_part) {
    const u64 to = listed->target * s->k + slot;
    buffers.part_keys[to] = key;
    buffers.origins[to] = index;
    if (s->has_valid) buffers.part_valid[to] = exists;
  } else {
    const segment_outputs out = {buffers.keys_out, buffers.indices_out};
    fill_segment_slot(s, out, listed->target, slot, key, index);
  }
}

FUNCTION void run(const top_k_chunks_arguments* a, top_k_chunks_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const segment_selection* s = &a->select;
  const u32 k = (u32)s->k;
  __local filter_notes* notes = (__local filter_notes*)shared;
  if (thread_index() == 0) notes->chunk_index = block_index();
  for (;;) {
    block_barrier();
    if (notes->chunk_index >= buffers.counters[LISTED_CHUNKS + a->round]) break;

    // Gather the candidates, and put them into bins.
    __global const listed_chunk* listed = buffers.chunks + notes->chunk_index;
    const lane_chunk chunk = {buffers.keys + (i64)listed->start * s->key_stride,
                              s->key_stride,
                              listed->length,
                              s->has_valid != 0,
                              buffers.valid + (i64)listed->start * s->valid_stride,
                              s->valid_stride};
    const filter_method method = a->methods[32 - clz(chunk.length - 1)];
    ranking ranks;
    const u32 count = filter_chunk(&ranks, &s->order, &chunk, k, true, method, shared, exchange);

    // Rank them within their bins, and write the first k and any padding. The next ticket is on its way
    // meanwhile.
    const bool takes_ticket = !FRAGILE_BARRIERS && thread_index() == 0;
    const u32 ticket = takes_ticket ? atomic_inc(buffers.counters + TAKEN_CHUNKS + a->round) : 0;
    listed = buffers.chunks + notes->chunk_index;
    ROLLED for (u32 place = thread_index(); place < max(k, min(count, k + method.crowd));
                place += block_threads()) {
      candidate found = {0, 0};
      const u32 rank = place < count ? rank_of_place(&ranks, place, k, true, &found) : place;
      if (rank < k) fill_chunk_slot(a, buffers, listed, rank, found.position, place < count);
    }

    // PoCL cannot compile a loop around these barriers, so there the planner launches a block for each chunk.
    if (FRAGILE_BARRIERS) break;
    block_barrier();
    if (takes_ticket) notes->chunk_index = grid_blocks() + ticket;
  }
}
