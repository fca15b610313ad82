// With the range of the k-th word known, a block copies its chunk's part of the first words to scratch: those
// below the range, and behind all of them those within it, while there are slots. Both keep the lane's order,
// so a stable sort finishes the job.

#pragma parameters KEY_BYTES

#include "kernels/select/radix/progress.cl"

#pragma instantiate "kernels/block/scan.cl" as u32 with NUMBER = u32
#pragma instantiate "kernels/block/scan.cl" as u64 with NUMBER = u64

// A tile's counts of words below and within the range are scanned together, as the two halves of one number.
enum { HALF_BITS = 16, HALF_ONES = 0xFFFF };

typedef struct {
  __global const key_bits* keys;
  __global const i32* lengths;
  __global const u8* valid;
  __global u8* state;
  __global key_bits* words_out;
  __global void* positions_out;
} top_k_collect_buffers;

FUNCTION void run(const top_k_radix_arguments* a, top_k_collect_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const selection* s = &a->select;
  const u32 lane = block_index() / a->chunks, chunk_index = block_index() % a->chunks;
  const u64 length = length_of_lane(s, buffers.lengths, lane), start = (u64)chunk_index * a->chunk_length;
  lane_chunk chunk =
      chunk_of_lane(s, buffers.keys, locate_lane(&s->shape, lane), length, start, a->chunk_length);
  mask_chunk(&chunk, s, buffers.valid, lane, start);
  const select_progress known = narrow_range(a, buffers.state, lane, (__local u64*)shared, exchange);
  const word low = (word)known.words.low, last = (word)known.words.high;
  const u64 lane_start = lane * a->slots, filled_end = lane_start + min(known.through, a->slots);

  // The other chunks' counts say where this one's words go.
  __global const u32* column = state_of_pass(a, buffers.state, 0, lane).rows + known.digit;
  const u32 own_below = column[(u64)chunk_index * SELECT_ROW],
            own_through = column[(u64)chunk_index * SELECT_ROW + 1];
  u64 below = 0, ahead_of_range = 0;
  for (u32 other = thread_index(); other < a->chunks; other += block_threads()) {
    const u32 other_below = column[(u64)other * SELECT_ROW],
              other_through = column[(u64)other * SELECT_ROW + 1];
    below += other < chunk_index ? other_below : 0;
    ahead_of_range += other < chunk_index ? other_through : other_below;
  }
  u64 next_below = lane_start + block_sum_u64(below, exchange);
  u64 next_within = lane_start + block_sum_u64(ahead_of_range, exchange);
  if (own_below == 0 && (own_through == 0 || next_within >= filled_end)) chunk.length = 0;
  __local u32* tile_counts = (__local u32*)shared;

  // Copy tile after tile.
  ROLLED for (u32 tile = 0;; tile += COLLECTED_PER_THREAD * block_threads()) {
    block_barrier();
    if (tile >= chunk.length) break;
    const u32 first = tile + thread_index() * COLLECTED_PER_THREAD;
    word words[COLLECTED_PER_THREAD];
    UNROLL for (int j = 0; j < COLLECTED_PER_THREAD; ++j) {
      words[j] = key_in(&chunk, min(first + j, chunk.length - 1));
    }
    const u32 inside = min(chunk.length - min(first, chunk.length), (u32)COLLECTED_PER_THREAD);
    const u32 counted = valid_bits(&chunk, first, 1, COLLECTED_PER_THREAD) & ((1u << inside) - 1);
    words_of(&s->order, words, words, COLLECTED_PER_THREAD);
    u32 own = 0;
    UNROLL for (int j = 0; j < COLLECTED_PER_THREAD; ++j) {
      if ((counted >> j & 1) != 0 && words[j] <= last) own += words[j] < low ? 1 : 1 << HALF_BITS;
    }

    u32 before = block_exclusive_sum_u32(own, exchange);
    if (thread_index() == block_threads() - 1) *tile_counts = before + own;
    UNROLL for (int j = 0; j < COLLECTED_PER_THREAD; ++j) {
      if ((counted >> j & 1) == 0 || words[j] > last) continue;
      const u64 slot =
          words[j] < low ? next_below + (before & HALF_ONES) : next_within + (before >> HALF_BITS);
      before += words[j] < low ? 1 : 1 << HALF_BITS;
      if (slot >= filled_end) continue;
      buffers.words_out[slot] = (key_bits)words[j];
      store_index(buffers.positions_out, slot, start + first + j, a->position_bytes);
    }
    block_barrier();
    next_below += *tile_counts & HALF_ONES;
    next_within += *tile_counts >> HALF_BITS;
  }

  // The slots left over get a position that no key has, and the last word of the range, so that the sort
  // leaves them where they are.
  for (u64 slot = filled_end + chunk_index * block_threads() + thread_index(); slot < lane_start + a->slots;
       slot += a->chunks * block_threads()) {
    buffers.words_out[slot] = (key_bits)last;
    store_index(buffers.positions_out, slot, ~(u64)0, a->position_bytes);
  }
}
