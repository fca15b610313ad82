// One thread gathers the first k words of a chunk in the address space SPACE; see serial_select.h.

#pragma parameters KEY_BYTES SPACE

#include "kernels/select/selection.cl"
#include "kernels/select/serial/serial_select.h"
#include "kernels/thread/masks.cl"
#include "kernels/thread/serial/words.cl"

// They stay in the lane's order, so of equal words the earlier ones come first.
typedef struct {
  SPACE word* words;
  SPACE u32* positions;
  u32 count;
} candidate_list;

// Bit j says whether word j does not exceed the limit, for a group or for the `count` words that are left.
FUNCTION u32 mask_up_to(SPACE const word* words, u32 count, word limit) {
  const truth_vector bits = (truth_vector)(1, 2, 4, 8, 16, 32, 64, 128);
  truth_vector found = 0;
  IN_LINE for (int j = 0; j < WORD_GROUP; j += WORD_VECTOR) {
    found |= (vector_at(words + j) <= limit) & bits << j;
  }
  found.lo |= found.hi;
  found.s01 |= found.s23;
  return (u32)(found.s0 | found.s1) & (count < WORD_GROUP ? (1u << count) - 1 : ~0u);
}

// How a pivot divides some words, of which at least one lies on each side.
typedef struct {
  u32 up_to;
  word greatest_up_to;
  word least_above;
} division;

// Subtraction wraps, which puts the words above the pivot first and those up to it last.
FUNCTION division divide_words(SPACE const word* words, u32 count, word pivot) {
  word up_to = 0, nearest = ~(word)0, farthest = 0;
  ROLLED for (i64 i = 0; i < count; ++i) {
    const word distance = words[i] - pivot - 1;
    up_to += words[i] <= pivot;
    nearest = distance < nearest ? distance : nearest;
    farthest = distance > farthest ? distance : farthest;
  }
  const division found = {(u32)up_to, farthest + pivot + 1, nearest + pivot + 1};
  return found;
}

// Keeps the first k candidates of the sort order and at most `slack` more, and returns the greatest word
// among them. Each step of the search at least halves the range of words, so it takes a step a bit at worst.
LARGE_FUNCTION word thin_out(candidate_list* list, u32 k, u32 slack) {
  SPACE word* const words = list->words;
  SPACE u32* const positions = list->positions;
  const u32 count = list->count;
  const word_survey all = survey_words(words, count);
  word low = all.least, high = all.greatest;
  u32 below_low = 0, up_to_high = count;
  ROLLED while (low < high && up_to_high > k + slack) {
    const division found = divide_words(words, count, low + (high - low) / 2);
    const bool enough = found.up_to >= k;
    high = enough ? found.greatest_up_to : high;
    up_to_high = enough ? found.up_to : up_to_high;
    low = enough ? low : found.least_above;
    below_low = enough ? below_low : found.up_to;
  }

  u32 ties = up_to_high > k + slack ? k - below_low : count, kept = 0;
  ROLLED for (u32 group = 0; group < count && (ties != 0 || high != 0); group += WORD_GROUP) {
    ROLLED for (u32 mask = mask_up_to(words + group, count - group, high - (ties == 0)); mask != 0;
                mask &= mask - 1) {
      const u32 i = group + lowest_bit(mask);
      const word next = words[i];
      if (next == high) {
        if (ties == 0) continue;
        --ties;
      }
      positions[kept] = positions[i];
      words[kept++] = next;
    }
  }
  list->count = kept;
  return high;
}

// Bit j says whether key `first + j` counts.
FUNCTION u32 valid_group(const lane_chunk* chunk, u32 first, u32 count) {
  __global const u8* valid = chunk->valid + (i64)first * chunk->valid_stride;
  u32 bits = 0;
  ROLLED for (i64 j = 0; j < count; ++j) bits |= (u32)(valid[j * chunk->valid_stride] != 0) << (u32)j;
  return bits;
}

enum { COLUMNS = 2 * WORD_VECTOR };

// A limit that at least k of the words do not exceed, where k <= COLUMNS <= count. It lays the words out in k
// or more columns, and takes the greatest of the columns' least words.
FUNCTION word limit_from_columns(SPACE const word* words, u32 count, u32 k) {
  word_vector left = vector_at(words), right = vector_at(words + WORD_VECTOR);
  ROLLED for (u32 i = COLUMNS; i + COLUMNS <= count; i += COLUMNS) {
    left = min(left, vector_at(words + i));
    right = min(right, vector_at(words + i + WORD_VECTOR));
  }
  left = k <= 8 ? min(left, right) : max(left, right);
  left.lo = k <= 4 ? min(left.lo, left.hi) : max(left.lo, left.hi);
  left.s01 = k <= 2 ? min(left.s01, left.s23) : max(left.s01, left.s23);
  return k == 1 ? min(left.s0, left.s1) : max(left.s0, left.s1);
}

// Appends those words of a stretch of the chunk that count and do not exceed the limit. It may leave out
// any that k others of the stretch precede.
FUNCTION void sieve_stretch(candidate_list* list, const key_order* order, const lane_chunk* chunk, u32 first,
                            u32 count, u32 k, word limit) {
  SPACE word* const words = list->words;
  SPACE u32* const positions = list->positions;
  u32 kept = list->count;
  SPACE word* const fresh = words + kept;
  read_words(order, chunk->keys + (i64)first * chunk->stride, chunk->stride, count, fresh);
  const bool admits_all = limit == KEY_ONES && !chunk->masked;
  if (admits_all && k <= COLUMNS && count >= max(4 * k, (u32)COLUMNS)) {
    limit = limit_from_columns(fresh, count, k);
  } else if (admits_all) {
    ROLLED for (i64 i = 0; i < count; ++i) positions[kept + i] = first + (u32)i;
    list->count += count;
    return;
  }
  ROLLED for (u32 group = 0; group < count; group += WORD_GROUP) {
    u32 mask = mask_up_to(fresh + group, count - group, limit);
    if (mask != 0 && chunk->masked)
      mask &= valid_group(chunk, first + group, min(count - group, (u32)WORD_GROUP));
    ROLLED for (; mask != 0; mask &= mask - 1) {
      const u32 i = group + lowest_bit(mask);
      positions[kept] = first + i;
      words[kept++] = fresh[i];
    }
  }
  list->count = kept;
}

// Leaves the chunk's first k words in the list, or all that count if those are fewer, and at most `slack`
// more.
FUNCTION void gather_candidates(candidate_list* list, const key_order* order, const lane_chunk* chunk, u32 k,
                                u32 slack, sieve_sizes sizes) {
  // If the keys got better all along the chunk, each would pass the limit of those before it. So a long chunk
  // takes its first limit from its end.
  bool previews = chunk->length / 8 >= sizes.crowd;
  u32 first = previews ? chunk->length - sizes.crowd : 0;
  word limit = KEY_ONES;
  list->count = 0;
  ROLLED while (first < chunk->length) {
    const u32 count = min(sizes.stretch, chunk->length - first);
    sieve_stretch(list, order, chunk, first, count, k, limit);
    first += count;
    const bool ended = first == chunk->length;
    const u32 allowed = ended && !previews ? slack : k / 4;
    if (ended ? list->count > k + allowed : list->count >= sizes.crowd) {
      limit = thin_out(list, k, allowed);
      // A later word that equals the limit loses to the k that are known. If those are all 0, so does any.
      if (!previews && limit == 0) {
        list->count = k;
        return;
      }
      if (!previews) --limit;
    }
    if (ended && previews) {
      previews = false;
      first = list->count = 0;
    }
  }
}
