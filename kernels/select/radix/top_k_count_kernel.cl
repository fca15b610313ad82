// The radix select's pass over the keys: a block counts one digit among those words of its chunk that have
// the lane's prefix, and writes how many have each digit or a lower one.

#pragma parameters KEY_BYTES

#include "kernels/select/radix/radix.h"
#include "kernels/select/selection.cl"

#pragma instantiate "kernels/block/scan.cl" as u32 with NUMBER = u32

enum { LOADS_IN_FLIGHT = 8 };

typedef struct {
  __global const key_bits* keys;
  __global const i32* lengths;
  __global const u8* valid;
  __global const select_progress* progress;
  __global u32* counts;
} top_k_count_buffers;

FUNCTION void run(const top_k_radix_arguments* a, top_k_count_buffers buffers, __local u32* exchange,
                  __local u32* counters) {
  const selection* s = &a->select;
  const u32 lane = block_index() / a->chunks;
  const u64 start = (u64)(block_index() % a->chunks) * a->chunk_length;
  lane_chunk chunk = chunk_of_lane(s, buffers.keys, locate_lane(&s->shape, lane),
                                   length_of_lane(s, buffers.lengths, lane), start, a->chunk_length);
  mask_chunk(&chunk, s, buffers.valid, lane, start);
  const word prefix = a->shift + SELECT_DIGIT_BITS == 8 * KEY_BYTES ? 0 : (word)buffers.progress[lane].prefix;

  // Count.
  for (u32 digit = thread_index(); digit < SELECT_DIGITS; digit += block_threads()) counters[digit] = 0;
  block_barrier();
  ROLLED for (u32 first = thread_index(); first < chunk.length; first += LOADS_IN_FLIGHT * block_threads()) {
    word words[LOADS_IN_FLIGHT];
    UNROLL for (int j = 0; j < LOADS_IN_FLIGHT; ++j) {
      words[j] = key_in(&chunk, min(first + j * block_threads(), chunk.length - 1));
    }
    const u32 valid = valid_bits(&chunk, first, block_threads(), LOADS_IN_FLIGHT);
    words_of(&s->order, words, words, LOADS_IN_FLIGHT);
    UNROLL for (int j = 0; j < LOADS_IN_FLIGHT; ++j) {
      const word digit = (words[j] ^ prefix) >> a->shift;
      const bool counts = first + j * block_threads() < chunk.length && (valid >> j & 1) != 0;
      if (digit < SELECT_DIGITS && counts) atomic_inc(&counters[digit]);
    }
  }
  block_barrier();

  // Write the running sums. A block is a power of two of threads, and no more than there are digits.
  const u32 per_thread = SELECT_DIGITS / block_threads(), first = thread_index() * per_thread;
  u32 sum = 0;
  for (u32 digit = first; digit < first + per_thread; ++digit) sum += counters[digit];
  sum = block_exclusive_sum_u32(sum, exchange);
  for (u32 digit = first; digit < first + per_thread; ++digit) {
    sum += counters[digit];
    buffers.counts[(u64)block_index() * SELECT_DIGITS + digit] = sum;
  }
}
