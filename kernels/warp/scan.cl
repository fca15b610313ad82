// Sums over a warp, of unsigned integers or floats of 4 or 8 bytes. Floats are added in a fixed order.

#pragma parameters NUMBER

#include "kernels/base/number_words.cl"
#include "kernels/warp/warp.cl"

#if HAS_SUBGROUPS

// The value of the thread `distance` below this one or, with `across`, of the one whose index is this one's
// XOR `distance`.
FUNCTION NUMBER warp_shuffle(NUMBER value, u32 distance, const bool across) {
  number_in_words moved;
  moved.value = value;
  UNROLL for (int i = 0; i < NUMBER_WORDS; ++i) {
    moved.words[i] = across ? subgroup_shuffle(moved.words[i], thread_index() ^ distance)
                            : subgroup_shuffle_up(moved.words[i], distance);
  }
  return moved.value;
}

// The sum of the values of the threads before this one in its team, a power of two of up to WARP threads.
FUNCTION NUMBER warp_team_exclusive_sum(NUMBER value, u32 team, __local u32* exchange) {
  const u32 member = thread_index() & (team - 1);
  NUMBER inclusive = value;
  UNROLL for (u32 distance = 1; distance < WARP; distance *= 2) {
    const NUMBER other = warp_shuffle(inclusive, distance, false);
    if (member >= distance) inclusive += other;
  }
  if (numbers_are_integers()) return inclusive - value;
  const NUMBER before = warp_shuffle(inclusive, 1, false);  // Subtracting a float would lose digits.
  return member == 0 ? 0 : before;
}

FUNCTION NUMBER warp_sum(NUMBER value, __local u32* exchange) {
  if (numbers_are_integers() && NUMBER_WORDS == 1) return subgroup_sum((u32)value);
  UNROLL for (u32 distance = 1; distance < WARP; distance *= 2) value += warp_shuffle(value, distance, true);
  return value;
}

#else

// The warp's 32 u32 of `exchange` hold the values of a group of threads: all of the warp, or half of it for
// values of 8 bytes. This adds up the values of the group that starts at thread `first`, leaving out those
// outside the threads [begin, end).
FUNCTION NUMBER sum_of_group(NUMBER value, const u32 first, u32 begin, u32 end, __local u32* exchange) {
  const u32 group = WARP / NUMBER_WORDS;
  __local u32* words = warp_words(exchange);
  block_barrier();
  if (index_in_warp() - first < group) put_number(words + index_in_warp() - first, group, value);
  block_barrier();
  NUMBER sum = 0;
  for (u32 i = 0; i < group; ++i) sum += first + i - begin < end - begin ? get_number(words + i, group) : 0;
  return sum;
}

FUNCTION NUMBER sum_of_threads(NUMBER value, u32 begin, u32 end, __local u32* exchange) {
  NUMBER sum = sum_of_group(value, 0, begin, end, exchange);
  if (NUMBER_WORDS == 2) sum += sum_of_group(value, WARP / 2, begin, end, exchange);
  return sum;
}

FUNCTION NUMBER warp_team_exclusive_sum(NUMBER value, u32 team, __local u32* exchange) {
  return sum_of_threads(value, index_in_warp() & ~(team - 1), index_in_warp(), exchange);
}

FUNCTION NUMBER warp_sum(NUMBER value, __local u32* exchange) {
  return sum_of_threads(value, 0, WARP, exchange);
}

#endif

// The sum of the values of the threads before this one.
FUNCTION NUMBER warp_exclusive_sum(NUMBER value, __local u32* exchange) {
  return warp_team_exclusive_sum(value, WARP, exchange);
}
