// Takes the radix select of a lane one digit further. Each block of the lane does so for itself, from what
// the launch before it counted, which spares a launch between the two.

#pragma parameters KEY_BYTES

#include "kernels/block/word_range.cl"
#include "kernels/select/radix/radix.h"
#include "kernels/select/selection.cl"

// What one pass writes for one lane.
typedef struct {
  __global u32* totals;
  __global select_progress* progress;
  __global select_range* seen;
  __global u32* rows;
} pass_state;

FUNCTION pass_state state_of_pass(const top_k_radix_arguments* a, __global u8* state, u32 pass, u32 lane) {
  const select_state_layout at = lay_out_select_state(a, KEY_BYTES);
  const u64 counted = pass * a->lanes + lane;
  const pass_state found = {(__global u32*)state + counted * a->tables * SELECT_DIGITS,
                            (__global select_progress*)(state + at.progress) + counted,
                            (__global select_range*)(state + at.seen) + counted * a->chunks,
                            (__global u32*)(state + at.rows) + (u64)lane * a->chunks * SELECT_ROW};
  return found;
}

// A digit is this far up in a word's distance from the start of the range.
FUNCTION u32 shift_of_digit(select_range words) {
  return max(bit_width((word)(words.high - words.low)), (u32)SELECT_DIGIT_BITS) - SELECT_DIGIT_BITS;
}

// How many of a lane's words lie below the range, or have this digit or a lower one.
FUNCTION u64 total_through(const top_k_radix_arguments* a, __global const u32* totals, u32 digit) {
  u64 sum = totals[digit];
  ROLLED for (u32 table = 1; table < a->tables; ++table) sum += totals[table * SELECT_DIGITS + digit];
  return sum;
}

// Narrows the range to the digit at which the count reaches k, and to the words that the chunks have `seen`
// in it, so that bits which all of those share take no pass. It is a barrier. `found` is two u64 of shared
// memory.
FUNCTION select_progress narrow_range(const top_k_radix_arguments* a, __global u8* state, u32 lane,
                                      __local u64* found, __local u32* exchange) {
  const pass_state earlier = state_of_pass(a, state, max(a->pass, 1u) - 1, lane);
  __global const u32* totals = earlier.totals;
  select_progress known = {{0, KEY_ONES}, 0, 0, 0};
  if (a->pass != 0) known = *earlier.progress;
  const bool narrows = a->pass != 0 && !known.done;
  word_range present = {KEY_ONES, 0};
  if (narrows) {
    ROLLED for (u32 chunk = thread_index(); chunk < a->chunks; chunk += block_threads()) {
      present.low = min(present.low, (word)earlier.seen[chunk].low);
      present.high = max(present.high, (word)earlier.seen[chunk].high);
    }

    // The totals only grow, so one thread finds the k-th word in its own digits.
    const u32 own = SELECT_DIGITS / block_threads();
    u32 digit = thread_index() * own;
    const u64 before = total_through(a, totals, max(digit, 1u) - 1);
    const u64 after = total_through(a, totals, digit + own - 1);
    const u64 wanted = min(a->select.k, total_through(a, totals, SELECT_DIGITS - 1));
    if (after >= wanted && (digit == 0 || before < wanted)) {
      ROLLED while (total_through(a, totals, digit) < wanted)++ digit;
      found[0] = digit;
      found[1] = total_through(a, totals, digit);
    }
  }
  present = block_range(present, exchange);
  if (narrows) {
    const u32 shift = shift_of_digit(known.words);
    const word start = (word)known.words.low + ((word)found[0] << shift);
    known.words.low = max(start, present.low);
    known.words.high = start + min(((word)1 << shift) - 1, present.high - start);
    known.digit = (u32)found[0];
    known.through = found[1];
    known.done = known.through <= a->slots || known.words.low == known.words.high;
  }
  return known;
}
