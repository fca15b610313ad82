// The first pass of a mean and a variance. Parameters: WIDE, and those of reals.cl.

#include "moments.cl"

typedef fold_arguments measure_moments_arguments;
enum {
  ITEM_BYTES = BYTES,
  SPAN = LANESORT_SHARE_SPAN(BYTES, WIDE),
  ACCESSES = LANESORT_SHARE_ACCESSES(BYTES, WIDE)
};

typedef pack item;

// Deviations from a column's own first number. With one of its n numbers as the pivot, the sum of squares is
// at most n times the spread, and n is small.
typedef struct {
  real pivot, sum, squares;
} tally;

FUNCTION item load_item(__global const u8* from) { return load_span(from, 1, BYTES, SPAN); }

FUNCTION void take(tally* kept, const item* items, const int j, u32 live, bool first) {
  if (first) kept->pivot = widened(element_at(items[0], j, BYTES, SPAN));
  UNROLL for (int i = 0; i < ACCESSES; ++i) {
    const real deviation = i < live ? widened(element_at(items[i], j, BYTES, SPAN)) - kept->pivot : 0;
    kept->sum += deviation;
    kept->squares += deviation * deviation;
  }
}

FUNCTION summary summary_of(tally kept, u32 count) {
  const real mean = kept.sum * (1 / (real)(count == 0 ? 1 : count));
  const summary found = {(real)count, kept.pivot, mean, kept.squares - kept.sum * mean};
  return found;
}

#include "fold.cl"
