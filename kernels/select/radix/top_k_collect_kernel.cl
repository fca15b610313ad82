// With the k-th word known, a block copies its chunk's part of the first k to scratch: the lower words, and
// behind all those the equal ones while they are wanted. Both keep the lane's order, so a stable sort
// finishes the job.

#pragma parameters KEY_BYTES

#include "kernels/select/radix/radix.h"
#include "kernels/select/selection.cl"

#pragma instantiate "kernels/block/scan.cl" as u32 with NUMBER = u32
#pragma instantiate "kernels/block/scan.cl" as u64 with NUMBER = u64

// A tile's counts of lower and of equal words are scanned together, as the two halves of one number.
enum { HALF_BITS = 16, HALF_ONES = 0xFFFF };

typedef struct {
  __global const key_bits* keys;
  __global const i32* lengths;
  __global const u8* valid;
  __global const select_progress* progress;
  __global const chunk_tally* tallies;
  __global key_bits* words_out;
  __global void* positions_out;
} top_k_collect_buffers;

FUNCTION void run(const top_k_radix_arguments* a, top_k_collect_buffers buffers, __local u32* exchange,
                  __local u32* tile_counts) {
  const selection* s = &a->select;
  const u32 lane = block_index() / a->chunks, chunk_index = block_index() % a->chunks;
  const u64 length = length_of_lane(s, buffers.lengths, lane), start = (u64)chunk_index * a->chunk_length;
  lane_chunk chunk =
      chunk_of_lane(s, buffers.keys, locate_lane(&s->shape, lane), length, start, a->chunk_length);
  mask_chunk(&chunk, s, buffers.valid, lane, start);
  const word last = (word)buffers.progress[lane].prefix;
  const u64 lane_start = lane * s->k, filled_end = lane_start + buffers.progress[lane].filled;

  // The chunks before this one say where its words go.
  u64 below = 0, equal = 0;
  for (u32 earlier = block_index() - chunk_index + thread_index(); earlier < block_index();
       earlier += block_threads()) {
    below += buffers.tallies[earlier].below;
    equal += buffers.tallies[earlier].equal;
  }
  u64 next_below = lane_start + block_sum_u64(below, exchange);
  u64 next_equal = filled_end - buffers.progress[lane].wanted + block_sum_u64(equal, exchange);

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
      if ((counted >> j & 1) != 0 && words[j] <= last) own += words[j] < last ? 1 : 1 << HALF_BITS;
    }

    u32 before = block_exclusive_sum_u32(own, exchange);
    if (thread_index() == block_threads() - 1) *tile_counts = before + own;
    UNROLL for (int j = 0; j < COLLECTED_PER_THREAD; ++j) {
      if ((counted >> j & 1) == 0 || words[j] > last) continue;
      const u64 slot =
          words[j] < last ? next_below + (before & HALF_ONES) : next_equal + (before >> HALF_BITS);
      before += words[j] < last ? 1 : 1 << HALF_BITS;
      if (slot >= filled_end) continue;
      buffers.words_out[slot] = (key_bits)words[j];
      store_index(buffers.positions_out, slot, start + first + j, a->position_bytes);
    }
    block_barrier();
    next_below += *tile_counts & HALF_ONES;
    next_equal += *tile_counts >> HALF_BITS;
  }

  // The slots left over get a position that no key has, and the greatest word, so that the sort leaves them
  // where they are.
  for (u64 slot = filled_end + chunk_index * block_threads() + thread_index(); slot < lane_start + s->k;
       slot += a->chunks * block_threads()) {
    buffers.words_out[slot] = (key_bits)KEY_ONES;
    store_index(buffers.positions_out, slot, ~(u64)0, a->position_bytes);
  }
}
