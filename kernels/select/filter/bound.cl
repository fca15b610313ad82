// Finds a bound that admits about a given number of a chunk's keys, by a radix select within one block.

#pragma parameters KEY_BYTES

#include "kernels/base/scramble.cl"
#include "kernels/select/filter/filter.h"
#include "kernels/select/selection.cl"

#pragma instantiate "kernels/block/scan.cl" as u32 with NUMBER = u32

// A key's word, named `sorted`, and its position in the chunk. Positions make all candidates differ, so ties
// need no care anywhere. A bound is a candidate too, and admits all that do not come after it.
typedef struct ALIGNED(2 * sizeof(word)) {
  u32 position;
  word sorted;
} candidate;

typedef struct ALIGNED(16) {
  u32 of[COUNTERS_PER_THREAD];
} own_counters;

FUNCTION bool comes_before(candidate a, candidate b) {
  if (KEY_BYTES == 8) return a.sorted < b.sorted || (a.sorted == b.sorted && a.position < b.position);
  return upsample((u32)a.sorted, a.position) < upsample((u32)b.sorted, b.position);
}

FUNCTION u32 bit_width(word value) { return 8 * sizeof(word) - (u32)clz(value); }

// A block is a power of two of threads, so its counters are indexed by this many bits.
FUNCTION u32 counter_bits() { return bit_width(COUNTERS_PER_THREAD * block_threads() - 1); }

FUNCTION void clear_counters(__local u32* counters) {
  const own_counters zeros = {{0}};
  ((__local own_counters*)counters)[thread_index()] = zeros;
}

FUNCTION u32 sum_of(own_counters own) {
  u32 sum = 0;
  UNROLL for (int j = 0; j < COUNTERS_PER_THREAD; ++j) sum += own.of[j];
  return sum;
}

// The position of a sample. The chunk is cut into equal strata, and each gives SAMPLE_RUN neighbouring keys
// from a scrambled place, so that no period in the data hides from the sample.
FUNCTION u32 sampled_place(u32 index, u32 step_shift) {
  const u32 stratum = index / SAMPLE_RUN;
  const u32 place = mul_hi(scrambled_fraction(stratum), 1u << step_shift);
  return ((stratum << step_shift) + place) * SAMPLE_RUN + index % SAMPLE_RUN;
}

// The digit that a pass counts: the bits [shift, shift + bits) of the word, or of the position once the whole
// word is fixed. Only candidates whose higher bits equal those of `prefix` count.
typedef struct {
  candidate prefix;
  bool of_positions;
  u32 shift;
  u32 bits;
} digit_place;

FUNCTION void count_digits(const key_order* order, const lane_chunk* chunk, u32 samples, u32 step_shift,
                           digit_place place, __local u32* counters) {
  enum { BATCH = SAMPLE_RUN / 2 };
  ROLLED for (u32 first = BATCH * thread_index(); first < samples; first += BATCH * block_threads()) {
    const u32 position = sampled_place(first, step_shift);
    word words[BATCH];
    UNROLL for (int j = 0; j < BATCH; ++j) words[j] = key_in(chunk, min(position + j, chunk->length - 1));
    const u32 valid = valid_bits(chunk, position, 1, BATCH);
    words_of(order, words, words, BATCH);
    UNROLL for (int j = 0; j < BATCH; ++j) {
      // What lies below the prefix wraps around, and fails the test of the digit like what lies above it.
      const word past = words[j] - place.prefix.sorted;
      const word digit = (place.of_positions ? position + j - place.prefix.position : past) >> place.shift;
      const bool counts = digit >> place.bits == 0 && !(place.of_positions && past != 0);
      if (counts && first + j < samples && (valid >> j & 1) != 0) atomic_inc(&counters[digit]);
    }
  }
}

// Returns a bound that admits from `request.least` to `request.most` of the samples, or that admits
// everything if too few of them count. A pass fixes one more digit of word and
// position, and with all of them fixed exactly `least` keys are admitted. It is a barrier, and leaves the
// counters clear.
FUNCTION candidate find_bound(const key_order* order, const lane_chunk* chunk, bound_request request,
                              __local filter_notes* notes, __local u32* counters, __local u32* exchange) {
  const u32 samples = request.step_shift == 0
                          ? chunk->length
                          : (chunk->length >> request.step_shift) / SAMPLE_RUN * SAMPLE_RUN;
  digit_place place = {{0, 0}, false, 8 * KEY_BYTES, 0};
  candidate bound = {~0u, KEY_ONES};
  for (u32 before = 0, admitted = samples;;) {
    clear_counters(counters);
    block_barrier();
    if (admitted <= request.most) break;

    if (place.shift == 0) {
      place.of_positions = true;
      place.shift = bit_width(chunk->length);
    }
    place.bits = min(place.shift, counter_bits());
    place.shift -= place.bits;
    count_digits(order, chunk, samples, request.step_shift, place, counters);
    block_barrier();

    // The one counter in which the count reaches `least` names the digit.
    const own_counters own = ((__local const own_counters*)counters)[thread_index()];
    u32 sum = before + block_exclusive_sum_u32(sum_of(own), exchange);
    if (sum < request.least && sum + sum_of(own) >= request.least) {
      u32 digit = thread_index() * COUNTERS_PER_THREAD;
      while (sum + counters[digit] < request.least) sum += counters[digit++];
      notes->digit = digit;
      notes->before_digit = sum;
      notes->through_digit = sum + counters[digit];
    }
    // A mask may leave fewer than `least`. The last digit then admits them all, which ends the search.
    if (chunk->masked && thread_index() == block_threads() - 1 && sum + sum_of(own) < request.least) {
      notes->digit = (1u << place.bits) - 1;
      notes->before_digit = 0;
      notes->through_digit = 0;
    }
    block_barrier();

    before = notes->before_digit;
    admitted = notes->through_digit;
    if (place.of_positions) {
      place.prefix.position += notes->digit << place.shift;
      bound.position = place.prefix.position + ((1u << place.shift) - 1);
    } else {
      place.prefix.sorted += (word)notes->digit << place.shift;
      bound.sorted = place.prefix.sorted + (((word)1 << place.shift) - 1);
    }
  }
  return bound;
}
