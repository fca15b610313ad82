// A block adds up what top_k_count found in the chunks of a lane, and extends the lane's prefix by the digit
// of the k-th word.

#pragma parameters KEY_BYTES

#include "kernels/select/radix/radix.h"
#include "kernels/thread/bisect.cl"

typedef struct {
  __global const u32* counts;
  __global select_progress* progress;
  __global chunk_tally* tallies;
} top_k_choose_buffers;

FUNCTION void run(const top_k_radix_arguments* a, top_k_choose_buffers buffers, __local u32* exchange,
                  __local u64* through_digit) {
  const u32 lane = block_index();
  const bool first_digit = a->shift + SELECT_DIGIT_BITS == 8 * KEY_BYTES;
  select_progress known = {0, 0, 0};
  if (!first_digit) known = buffers.progress[lane];
  buffers.counts += (u64)lane * a->chunks * SELECT_DIGITS;
  buffers.tallies += (u64)lane * a->chunks;

  // Add up the chunks' counts. Each is already a running sum over the digits.
  for (u32 digit = thread_index(); digit < SELECT_DIGITS; digit += block_threads()) {
    u64 sum = 0;
    for (u32 chunk = 0; chunk < a->chunks; ++chunk) sum += buffers.counts[chunk * SELECT_DIGITS + digit];
    through_digit[digit] = sum;
  }
  block_barrier_global();  // every thread has read `progress` before one rewrites it

  // Find the digit at which the count reaches what is wanted.
  if (first_digit) known.wanted = known.filled = min(a->select.k, through_digit[SELECT_DIGITS - 1]);
  u32 digit = 0;
  BISECT(u32, digit, SELECT_DIGITS - 1, through_digit[probe] < known.wanted);
  known.prefix |= (u64)digit << a->shift;
  known.wanted -= digit == 0 ? 0 : through_digit[digit - 1];
  if (thread_index() == 0) buffers.progress[lane] = known;

  // Note how many words of each chunk lie below the new prefix, and how many have it.
  for (u32 chunk = thread_index(); chunk < a->chunks; chunk += block_threads()) {
    const u32 lower = digit == 0 ? 0 : buffers.counts[chunk * SELECT_DIGITS + digit - 1];
    buffers.tallies[chunk].below = (first_digit ? 0 : buffers.tallies[chunk].below) + lower;
    buffers.tallies[chunk].equal = buffers.counts[chunk * SELECT_DIGITS + digit] - lower;
  }
}
