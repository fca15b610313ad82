// Sums over a warp, of unsigned integers or floats of 4 or 8 bytes. Floats are added in a fixed order.

#pragma parameters NUMBER

#include "kernels/base/number_words.cl"
#include "kernels/warp/warp.cl"

#if HAS_SUBGROUPS || HAS_SHUFFLES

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

// The sum of the values of the threads before this one in its team, of at most `largest` threads that can
// shuffle.
FUNCTION NUMBER shuffled_exclusive_sum(NUMBER value, u32 team, const u32 largest) {
  const u32 member = thread_index() & (team - 1);
  NUMBER inclusive = value;
  UNROLL for (u32 distance = 1; distance < largest; distance *= 2) {
    const NUMBER other = warp_shuffle(inclusive, distance, false);
    if (member >= distance) inclusive += other;
  }
  if (numbers_are_integers()) return inclusive - value;
  const NUMBER before = warp_shuffle(inclusive, 1, false);  // Subtracting a float would lose digits.
  return member == 0 ? 0 : before;
}

FUNCTION NUMBER shuffled_sum(NUMBER value, const u32 threads) {
  UNROLL for (u32 distance = 1; distance < threads; distance *= 2) value +=
      warp_shuffle(value, distance, true);
  return value;
}

#endif

#if HAS_SUBGROUPS

// The sum of the values of the threads before this one in its team, a power of two of up to WARP threads.
FUNCTION NUMBER warp_team_exclusive_sum(NUMBER value, u32 team, __local u32* exchange) {
  return shuffled_exclusive_sum(value, team, WARP);
}

FUNCTION NUMBER warp_sum(NUMBER value, __local u32* exchange) {
  if (numbers_are_integers() && NUMBER_WORDS == 1) return subgroup_sum((u32)value);
  return shuffled_sum(value, WARP);
}

#elif HAS_SHUFFLES

// The sum of the totals of the slices [begin, end), each of which the slice's last thread passes as `total`.
FUNCTION NUMBER sum_of_slices(NUMBER total, u32 begin, u32 end, __local u32* exchange) {
  __local u32* words = warp_words(exchange);
  block_barrier();
  if ((thread_index() + 1) % slice_threads() == 0) put_number(words + slice_index(), warp_slices(), total);
  block_barrier();
  NUMBER sum = 0;
  for (u32 i = begin; i < end; ++i) sum += get_number(words + i, warp_slices());
  return sum;
}

FUNCTION NUMBER warp_team_exclusive_sum(NUMBER value, u32 team, __local u32* exchange) {
  const NUMBER within = shuffled_exclusive_sum(value, min(team, slice_threads()), slice_threads());
  if (warp_slices() == 1) return within;
  const u32 first_slice = (index_in_warp() & ~(team - 1)) / slice_threads();
  return sum_of_slices(within + value, first_slice, slice_index(), exchange) + within;
}

FUNCTION NUMBER warp_sum(NUMBER value, __local u32* exchange) {
  const NUMBER total = shuffled_sum(value, slice_threads());
  return warp_slices() == 1 ? total : sum_of_slices(total, 0, warp_slices(), exchange);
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
