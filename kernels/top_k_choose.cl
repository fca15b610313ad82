// A block adds up what top_k_count found in the chunks of a lane, and extends the lane's prefix by the digit
// of the k-th word. Parameter: KEY_BYTES.

#include "top_k_lane.cl"

FUNCTION void run(const top_k_choose_arguments* a, __local u32* spare, __local u64* through_digit,
                  __global const i32* lengths, __global const u32* counts, __global select_progress* progress,
                  __global chunk_tally* tallies) {
  const u32 lane = block_index();
  const bool first_digit = a->shift + SELECT_DIGIT_BITS == 8 * KEY_BYTES;
  select_progress known = {0, min(a->select.k, length_of_lane(&a->select, lengths, lane))};
  if (!first_digit) known = progress[lane];
  counts += (u64)lane * a->chunks * SELECT_DIGITS;
  tallies += (u64)lane * a->chunks;

  for (u32 digit = thread_index(); digit < SELECT_DIGITS; digit += block_threads()) {
    u64 sum = 0;
    for (u32 chunk = 0; chunk < a->chunks; ++chunk) sum += counts[chunk * SELECT_DIGITS + digit];
    through_digit[digit] = sum;
  }
  block_barrier_global();  // every thread has read `progress` before one rewrites it

  u32 digit = 0;
  for (u32 step = SELECT_DIGITS / 2; step > 0; step /= 2) {
    if (through_digit[digit + step - 1] < known.wanted) digit += step;
  }
  known.prefix |= (u64)digit << a->shift;
  known.wanted -= digit == 0 ? 0 : through_digit[digit - 1];
  if (thread_index() == 0) progress[lane] = known;

  for (u32 chunk = thread_index(); chunk < a->chunks; chunk += block_threads()) {
    const u32 lower = digit == 0 ? 0 : counts[chunk * SELECT_DIGITS + digit - 1];
    tallies[chunk].below = (first_digit ? 0 : tallies[chunk].below) + lower;
    tallies[chunk].equal = counts[chunk * SELECT_DIGITS + digit] - lower;
  }
}
