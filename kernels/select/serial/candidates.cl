// One thread gathers the first k words of a chunk in the address space SPACE; see serial_select.h.

#pragma parameters KEY_BYTES SPACE

#include "kernels/select/selection.cl"
#include "kernels/select/serial/serial_select.h"
#include "kernels/thread/serial/words.cl"

// They stay in the lane's order, so of equal words the earlier ones come first.
typedef struct {
  SPACE word* words;
  SPACE u32* positions;
  u32 count;
} candidate_list;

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
FUNCTION word thin_out(candidate_list* list, u32 k, u32 slack) {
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

  u32 ties = up_to_high > k + slack ? k - below_low : count, kept = 0, i = 0;
  for (; i < count && ties != 0; ++i) {
    const word next = words[i];
    words[kept] = next;
    positions[kept] = positions[i];
    kept += next <= high;
    ties -= next == high;
  }
  for (; i < count; ++i) {
    const word next = words[i];
    words[kept] = next;
    positions[kept] = positions[i];
    kept += next < high;
  }
  list->count = kept;
  return high;
}

FUNCTION bool any_up_to(SPACE const word* words, word limit) {
  const truth_vector passes = (vector_at(words) <= limit) | (vector_at(words + VECTOR_WORDS) <= limit);
  return as_ulong(convert_char8(passes)) != 0;
}

// Appends those words of a stretch of the chunk that count and do not exceed the limit.
FUNCTION void sieve_stretch(candidate_list* list, const key_order* order, const lane_chunk* chunk, u32 first,
                            u32 count, word limit) {
  SPACE word* const words = list->words;
  SPACE u32* const positions = list->positions;
  u32 kept = list->count;
  SPACE word* const fresh = words + kept;
  load_words(order, chunk->keys + (i64)first * chunk->stride, chunk->stride, count, fresh);
  if (limit == KEY_ONES && !chunk->masked) {
    ROLLED for (i64 i = 0; i < count; ++i) positions[kept + i] = first + (u32)i;
    list->count += count;
    return;
  }
  ROLLED for (u32 group = 0; group < count; group += 2 * VECTOR_WORDS) {
    const u32 end = min(group + 2 * VECTOR_WORDS, count);
    if (end == group + 2 * VECTOR_WORDS && !any_up_to(fresh + group, limit)) continue;
    for (u32 i = group; i < end; ++i) {
      const word next = fresh[i];
      words[kept] = next;
      positions[kept] = first + i;
      kept += (next <= limit) & is_valid(chunk, first + i);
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
    sieve_stretch(list, order, chunk, first, count, limit);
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
