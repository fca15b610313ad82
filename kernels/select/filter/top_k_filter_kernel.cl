// A block selects the first k of a chunk of a lane, which it reads once: a sample gives a bound, the keys
// within the bound become candidates in shared memory, and those are ranked.

#pragma parameters KEY_BYTES

#include "kernels/select/filter/rank_candidates.cl"
#include "kernels/select/filter/sieve.cl"

// Leaves a chunk's first k among the candidates, and returns how many candidates there are. If the sample
// misleads, so that too few keys pass or more than fit, a select over all keys gives an exact bound, and the
// sieve runs again.
FUNCTION u32 find_candidates(const top_k_filter_arguments* a, const lane_chunk* chunk,
                             __local filter_notes* notes, __local u32* counters,
                             __local candidate* candidates, __local u32* exchange) {
  const key_order* order = &a->select.order;
  const bound_request exact = {0, (u32)a->select.k, a->capacity - SIEVE_LOAD_BYTES};
  sieve through;
  through.kept = candidates;
  through.count = &notes->candidates;
  through.capacity = a->capacity;

  bound_request request = a->first_try;
  u32 count;
  do {
    if (thread_index() == 0) notes->candidates = 0;
    sift_chunk(&through, order, chunk, find_bound(order, chunk, request, notes, counters, exchange));
    block_barrier();
    count = notes->candidates;
    block_barrier();
    request = exact;
  } while (count < min(exact.least, chunk->length) || count > a->capacity);
  return count;
}

// Replaces the sieve's keys by their words, and returns the range of those that this thread saw.
FUNCTION word_range make_words(const key_order* order, __local candidate* candidates, u32 count) {
  word_range range = {KEY_ONES, 0};
  ROLLED for (u32 i = thread_index(); i < count; i += block_threads()) {
    const word sorted = word_of(order, candidates[i].sorted);
    candidates[i].sorted = sorted;
    range.low = min(range.low, sorted);
    range.high = max(range.high, sorted);
  }
  return range;
}

// One thread finds the block's chunk, which spares the others the instructions and the registers. Where a
// lane has several chunks, `lengths_out` gets how many slots they fill. These are the first slots, since
// every chunk but the last is at least k long.
FUNCTION void note_chunk(const top_k_filter_arguments* a, __local filter_notes* notes,
                         __global const i32* lengths, __global i32* lengths_out) {
  const selection* s = &a->select;
  const u32 lane_index = quotient(block_index(), a->by_chunks),
            chunk_index = block_index() - lane_index * a->chunks;
  const offsets lane = locate_lane(&s->shape, lane_index);
  const u64 length = length_of_lane(s, lengths, lane_index), start = (u64)chunk_index * a->chunk_length;
  *(__local offsets*)notes->lane = lane;
  notes->first_key = offset_in_lane(s, lane, TOP_K_KEYS, start);
  notes->chunk_length = length_of_chunk(length, start, a->chunk_length);
  notes->chunk_index = chunk_index;
  if (s->has_lengths && a->chunks > 1 && chunk_index == 0) {
    const u32 k = (u32)s->k;
    lengths_out[lane_index] = (u32)length / a->chunk_length * k + min(k, (u32)length % a->chunk_length);
  }
}

typedef struct {
  __global const key_bits* keys;
  __global const void* values;
  __global const i32* lengths;
  __global key_bits* keys_out;
  __global void* payload_out;
  __global i32* lengths_out;
} top_k_filter_buffers;

FUNCTION void run(const top_k_filter_arguments* a, top_k_filter_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const selection* s = &a->select;
  const selection_memory memory = {buffers.keys, buffers.values, buffers.keys_out, buffers.payload_out};
  const u32 k = (u32)s->k;
  __local filter_notes* notes = (__local filter_notes*)shared;

  // Find the chunk.
  if (thread_index() == 0) note_chunk(a, notes, buffers.lengths, buffers.lengths_out);
  block_barrier();
  const lane_chunk chunk = {buffers.keys + notes->first_key, s->shape.axis[0].stride[TOP_K_KEYS],
                            notes->chunk_length};
  prefetch_short_chunk(&chunk);

  // Gather the candidates, and put them into bins.
  const filter_layout at = lay_out_filter(block_threads(), KEY_BYTES, a->capacity, k + a->crowd);
  ranking ranks;
  ranks.bin_ends = (__local u32*)(shared + at.counters);
  ranks.candidates = (__local candidate*)(shared + at.candidates);
  ranks.bins.coarse_ends = (__local u16*)(shared + at.coarse_ends);
  ranks.by_bin = (__local u16*)(shared + at.by_bin);
  const u32 count = find_candidates(a, &chunk, notes, ranks.bin_ends, ranks.candidates, exchange);
  fit_bins(&ranks.bins, make_words(&s->order, ranks.candidates, count), count, chunk.length, exchange);
  arrange(&ranks, count, k, s->sorted, a->crowd, exchange);

  // Rank them within their bins, and write the first k and any padding.
  const offsets lane = *(__local offsets*)notes->lane;
  const u64 start = (u64)notes->chunk_index * a->chunk_length, first_slot = (u64)notes->chunk_index * k;
  ROLLED for (u32 place = thread_index(); place < min(count, k + a->crowd); place += block_threads()) {
    candidate found;
    const u32 rank = rank_of_place(&ranks, place, k, s->sorted, &found);
    if (rank < k) write_slot(s, &memory, lane, first_slot + rank, found.sorted, start + found.position);
  }
  ROLLED for (u32 slot = count + thread_index(); slot < k; slot += block_threads()) {
    pad_slot(s, &memory, lane, first_slot + slot);
  }
}
