// With the k-th word known, a block copies its chunk's share of the first k to scratch: the lower words, and
// behind all those the equal ones while they are wanted. Both keep the lane's order, so a stable sort
// finishes the job. Parameter: KEY_BYTES.

#include "block.cl"
#include "top_k_lane.cl"

// A tile's two counts share one word, and the tallies of many chunks are added in halves.
enum { HALF_BITS = 16, HALF_ONES = 0xFFFF };

FUNCTION u64 sum_of_halves(__local const u32* halves) { return halves[0] + ((u64)halves[1] << HALF_BITS); }

FUNCTION void add_halves(__local u32* halves, u32 count) {
  atomic_add(&halves[0], count & HALF_ONES);
  atomic_add(&halves[1], count >> HALF_BITS);
}

FUNCTION void run(const top_k_collect_arguments* a, __local u32* spare, __local u32* sums,
                  __global const key_bits* keys, __global const i32* lengths,
                  __global const select_progress* progress, __global const chunk_tally* tallies,
                  __global key_bits* words_out, __global void* positions_out) {
  const selection* s = &a->select;
  const u32 lane = block_index() / a->chunks, chunk_index = block_index() % a->chunks;
  const u64 length = length_of_lane(s, lengths, lane), start = (u64)chunk_index * a->chunk_length;
  const lane_chunk chunk =
      chunk_of_lane(s, keys, locate_lane(&s->shape, lane), length, start, a->chunk_length);
  const word last = (word)progress[lane].prefix;
  const u64 lane_start = lane * s->k, filled_end = lane_start + min(s->k, length);

  // The chunks before this one say where its words go.
  if (thread_index() < 4) sums[thread_index()] = 0;
  block_barrier();
  for (u32 earlier = block_index() - chunk_index + thread_index(); earlier < block_index();
       earlier += block_threads()) {
    add_halves(sums, tallies[earlier].below);
    add_halves(sums + 2, tallies[earlier].equal);
  }
  block_barrier();
  u64 next_below = lane_start + sum_of_halves(sums);
  u64 next_equal = filled_end - progress[lane].wanted + sum_of_halves(sums + 2);

  ROLLED for (u32 tile = 0;; tile += COLLECTED_PER_THREAD * block_threads()) {
    block_barrier();
    if (tile >= chunk.length) break;
    const u32 first = tile + thread_index() * COLLECTED_PER_THREAD;
    word words[COLLECTED_PER_THREAD];
    UNROLL for (int j = 0; j < COLLECTED_PER_THREAD; ++j) {
      words[j] = key_in(&chunk, min(first + j, chunk.length - 1));
    }
    words_of(&s->order, words, words, COLLECTED_PER_THREAD);
    u32 own = 0;
    UNROLL for (int j = 0; j < COLLECTED_PER_THREAD; ++j) {
      if (first + j < chunk.length && words[j] <= last) own += words[j] < last ? 1 : 1 << HALF_BITS;
    }

    u32 before = block_exclusive_sum(own, spare);
    if (thread_index() == block_threads() - 1) sums[0] = before + own;
    UNROLL for (int j = 0; j < COLLECTED_PER_THREAD; ++j) {
      if (first + j >= chunk.length || words[j] > last) continue;
      const u64 slot =
          words[j] < last ? next_below + (before & HALF_ONES) : next_equal + (before >> HALF_BITS);
      before += words[j] < last ? 1 : 1 << HALF_BITS;
      if (slot >= filled_end) continue;
      words_out[slot] = (key_bits)words[j];
      store_index(positions_out, slot, start + first + j, a->position_bytes);
    }
    block_barrier();
    next_below += sums[0] & HALF_ONES;
    next_equal += sums[0] >> HALF_BITS;
  }

  // The slots beyond the lane's length get the last word, so that the sort leaves them where they are.
  for (u64 slot = filled_end + chunk_index * block_threads() + thread_index(); slot < lane_start + s->k;
       slot += a->chunks * block_threads()) {
    words_out[slot] = (key_bits)KEY_ONES;
    store_index(positions_out, slot, 0, a->position_bytes);
  }
}
