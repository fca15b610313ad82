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
  real unit, pivot, sum, squares;
} tally;

// The squares of all halves are far from the limits of a float, so their unit stays 1.
enum { CHANGES_UNIT = BYTES > 2 || BFLOAT };

FUNCTION item load_item(__global const u8* from) { return load_span(from, 1, BYTES, SPAN); }

FUNCTION void take(tally* kept, const item* items, const int j, u32 live, bool first) {
  real numbers[ACCESSES];
  real largest = 0;
  UNROLL for (int i = 0; i < ACCESSES; ++i) {
    numbers[i] = widened(element_at(items[i], j, BYTES, SPAN));
    largest = fmax(largest, fabs(numbers[i]));
  }
  if (first) {
    kept->unit = unit_for(largest);
    kept->pivot = CHANGES_UNIT ? numbers[0] * kept->unit : numbers[0];
  } else if (CHANGES_UNIT && largest * kept->unit >= 1 << UNIT_STEP / 2) {
    const real unit = unit_for(largest), ratio = ratio_of_units(unit, kept->unit);
    const tally changed = {unit, kept->pivot * ratio, kept->sum * ratio, kept->squares * ratio * ratio};
    *kept = changed;
  }
  UNROLL for (int i = 0; i < ACCESSES; ++i) {
    const real deviation = i < live ? numbers[i] * (CHANGES_UNIT ? kept->unit : 1) - kept->pivot : 0;
    kept->sum += deviation;
    kept->squares += deviation * deviation;
  }
}

FUNCTION summary summary_of(tally kept, u32 count) {
  const real mean = kept.sum * (1 / (real)(count == 0 ? 1 : count));
  const summary found = {(real)count, CHANGES_UNIT ? kept.unit : 1, kept.pivot, mean,
                         kept.squares - kept.sum * mean};
  return found;
}

#include "fold.cl"
