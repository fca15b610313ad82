// Finds a bound that admits about a given number of a chunk's keys, within one block, by a radix select.
// A small number takes the quicker way of leaders.cl.

#pragma parameters KEY_BYTES

#include "kernels/base/scramble.cl"
#include "kernels/block/word_range.cl"
#include "kernels/select/filter/candidate.cl"

#pragma instantiate "kernels/block/scan.cl" as u32 with NUMBER = u32

typedef struct ALIGNED(16) {
  u32 of[COUNTERS_PER_THREAD];
} own_counters;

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

FUNCTION u32 samples_of_chunk(const lane_chunk* chunk, u32 step_shift) {
  return step_shift == 0 ? chunk->length : (chunk->length >> step_shift) / SAMPLE_RUN * SAMPLE_RUN;
}

// The digit that a pass counts: the bits [shift, shift + bits) of a word's distance from that of `prefix`, or
// of the position's distance once the whole word is fixed. Words that are further than `width` do not count.
typedef struct {
  candidate prefix;
  word width;
  bool of_positions;
  u32 shift;
  u32 bits;
} digit_place;

// Returns the range of the words that this thread has counted.
FUNCTION word_range count_digits(const key_order* order, const lane_chunk* chunk, u32 samples, u32 step_shift,
                                 digit_place place, __local u32* counters) {
  enum { BATCH = SAMPLE_RUN / 2 };
  word_range seen = {KEY_ONES, 0};
  ROLLED for (u32 first = BATCH * thread_index(); first < samples; first += BATCH * block_threads()) {
    const u32 position = sampled_place(first, step_shift);
    word words[BATCH];
    UNROLL for (int j = 0; j < BATCH; ++j) words[j] = key_in(chunk, min(position + j, chunk->length - 1));
    const u32 valid = valid_bits(chunk, position, 1, BATCH);
    words_of(order, words, words, BATCH);
    UNROLL for (int j = 0; j < BATCH; ++j) {
      // What lies below the prefix wraps around, and fails the tests like what lies above it.
      const word past = words[j] - place.prefix.sorted;
      const word digit = (place.of_positions ? position + j - place.prefix.position : past) >> place.shift;
      const bool counts = past <= place.width && (!place.of_positions || digit >> place.bits == 0);
      if (counts && first + j < samples && (valid >> j & 1) != 0) {
        atomic_inc(&counters[digit]);
        seen.low = min(seen.low, words[j]);
        seen.high = max(seen.high, words[j]);
      }
    }
  }
  return seen;
}

// Returns a bound that admits from `request.least` to `request.most` of the samples, or that admits
// everything if too few of them count. A pass fixes one more digit of word and position, and with all of them
// fixed exactly `least` keys are admitted. A request with groups gets the bound that `note_leading_bound`
// noted. It is a barrier, and leaves the counters clear.
FUNCTION candidate find_bound(const key_order* order, const lane_chunk* chunk, bound_request request,
                              __local filter_notes* notes, __local u32* counters, __local u32* exchange) {
  const u32 samples = request.groups != 0 ? 0 : samples_of_chunk(chunk, request.step_shift);
  digit_place place = {{0, 0}, KEY_ONES, false, 8 * KEY_BYTES, 0};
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
    word_range seen = count_digits(order, chunk, samples, request.step_shift, place, counters);
    if (KEY_BYTES == 8) {
      seen = block_range(seen, exchange);
    } else {
      block_barrier();
    }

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
      const word digit_width = ((word)1 << place.shift) - 1;
      if (KEY_BYTES == 8) {
        // Long words often share many bits, or all. Closing in on the words that were seen spares the passes
        // over those bits. The digits may then reach past the range, but a bound must not.
        const word last = admitted > request.most ? seen.high : bound.sorted;
        bound.sorted = place.prefix.sorted + min(digit_width, last - place.prefix.sorted);
        place.prefix.sorted = max(place.prefix.sorted, seen.low);
        place.shift = bit_width(bound.sorted - place.prefix.sorted);
      } else {
        bound.sorted = place.prefix.sorted + digit_width;
      }
      place.width = bound.sorted - place.prefix.sorted;
    }
  }
  if (request.groups != 0) {
    bound.position = notes->bound_position;
    bound.sorted = (word)notes->bound_word;
  }
  return bound;
}
