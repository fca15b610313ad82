// The radix select's pass over the keys: a block counts one digit among those words of its chunk that lie in
// the lane's range. Its shared memory holds a counter for each digit.

#pragma parameters KEY_BYTES

#include "kernels/select/radix/progress.cl"

#pragma instantiate "kernels/block/scan.cl" as u32 with NUMBER = u32

enum { LOADS_IN_FLIGHT = 8 };

// Returns how many of this thread's words lie below the range, and widens `seen` to those within it. Narrow
// keys have too few passes for that to spare one, so theirs starts as the range of all words.
FUNCTION u32 count_range(const key_order* order, const lane_chunk* chunk, select_range range,
                         word_range* seen, __local u32* counters) {
  const word low = (word)range.low, width = (word)(range.high - range.low);
  const u32 shift = shift_of_digit(range);
  u32 below = 0;
  ROLLED for (u32 first = thread_index(); first < chunk->length; first += LOADS_IN_FLIGHT * block_threads()) {
    word words[LOADS_IN_FLIGHT];
    UNROLL for (int j = 0; j < LOADS_IN_FLIGHT; ++j) {
      words[j] = key_in(chunk, min(first + j * block_threads(), chunk->length - 1));
    }
    const u32 valid = valid_bits(chunk, first, block_threads(), LOADS_IN_FLIGHT);
    words_of(order, words, words, LOADS_IN_FLIGHT);
    UNROLL for (int j = 0; j < LOADS_IN_FLIGHT; ++j) {
      const bool counts = first + j * block_threads() < chunk->length && (valid >> j & 1) != 0;
      below += counts & (words[j] < low);
      if (counts && words[j] - low <= width) {
        atomic_inc(&counters[(words[j] - low) >> shift]);
        if (KEY_BYTES < 4) continue;
        seen->low = min(seen->low, words[j]);
        seen->high = max(seen->high, words[j]);
      }
    }
  }
  return below;
}

typedef struct {
  __global const key_bits* keys;
  __global const i32* lengths;
  __global const u8* valid;
  __global u8* state;
} top_k_count_buffers;

FUNCTION void run(const top_k_radix_arguments* a, top_k_count_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const selection* s = &a->select;
  const u32 lane = block_index() / a->chunks, chunk_index = block_index() % a->chunks;
  const u64 start = (u64)chunk_index * a->chunk_length;
  __local u32* counters = (__local u32*)shared;
  lane_chunk chunk = chunk_of_lane(s, buffers.keys, locate_lane(&s->shape, lane),
                                   length_of_lane(s, buffers.lengths, lane), start, a->chunk_length);
  mask_chunk(&chunk, s, buffers.valid, lane, start);

  // Find the range. PoCL cannot compile a branch around the barriers below, so there a lane that is done
  // passes them with no work.
  const select_progress known = narrow_range(a, buffers.state, lane, (__local u64*)shared, exchange);
  const pass_state state = state_of_pass(a, buffers.state, a->pass, lane);
  if (chunk_index == 0 && thread_index() == 0) *state.progress = known;
  if (known.done && !FRAGILE_BARRIERS) return;
  const u32 digits = known.done ? 0 : SELECT_DIGITS;
  if (known.done) chunk.length = 0;
  block_barrier();
  for (u32 digit = thread_index(); digit < digits; digit += block_threads()) counters[digit] = 0;
  block_barrier();

  // Count.
  word_range seen = {KEY_BYTES < 4 ? 0 : KEY_ONES, KEY_BYTES < 4 ? KEY_ONES : 0};
  u32 below = count_range(&s->order, &chunk, known.words, &seen, counters);
  seen = block_range(seen, exchange);
  below = block_sum_u32(below, exchange);

  // Turn the counts into running sums. A block is a power of two of threads.
  const u32 own = digits / block_threads(), first = thread_index() * own;
  u32 sum = 0;
  for (u32 digit = first; digit < first + own; ++digit) sum += counters[digit];
  sum = below + block_exclusive_sum_u32(sum, exchange);
  for (u32 digit = first; digit < first + own; ++digit) counters[digit] = sum += counters[digit];
  block_barrier();

  // Write them, and add them to the lane's totals.
  __global u32* row = state.rows + (u64)chunk_index * SELECT_ROW;
  __global u32* totals = state.totals + chunk_index / a->chunks_per_table * SELECT_DIGITS;
  for (u32 digit = thread_index(); digit < digits; digit += block_threads()) {
    row[digit + 1] = counters[digit];
    if (counters[digit] != 0) atomic_add(totals + digit, counters[digit]);
  }
  if (thread_index() == 0 && !known.done) {
    row[0] = below;
    state.seen[chunk_index].low = seen.low;
    state.seen[chunk_index].high = seen.high;
  }
}
