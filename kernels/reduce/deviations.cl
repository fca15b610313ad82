// The moments of a thread's own few numbers, which it takes in batches of ACCESSES vectors.

#pragma parameters BYTES BFLOAT VECTOR_LENGTH ACCESSES

#include "kernels/reduce/moments.cl"

// Deviations from the first number. With one of n numbers as the pivot, the sum of squares is at most n times
// the spread, and n is small.
typedef struct {
  real unit;  // that of the largest number's range
  real pivot, sum, squares;
} deviations;

// Adds element j of the first `live` inputs. The others must be zeros.
FUNCTION void add_deviations(deviations* kept, const pack* inputs, const int j, u32 live, bool first) {
  real numbers[ACCESSES];
  real largest = 0;
  UNROLL for (int i = 0; i < ACCESSES; ++i) {
    numbers[i] = widened(element_at(inputs[i], j, BYTES, VECTOR_LENGTH));
    largest = fmax(largest, fabs(numbers[i]));
  }
  if (first) {
    kept->unit = CHANGES_UNIT ? unit_of(range_of(largest)) : 1;
    kept->pivot = numbers[0] * kept->unit;
  } else if (CHANGES_UNIT && largest * kept->unit >= power_of_two(RANGE_BINADES / 2)) {
    const real ratio = change_of_unit(range_of_unit(kept->unit), range_of(largest));
    const deviations changed = {unit_of(range_of(largest)), kept->pivot * ratio, kept->sum * ratio,
                                kept->squares * ratio * ratio};
    *kept = changed;
  }
  const real unit = CHANGES_UNIT ? kept->unit : 1;
  UNROLL for (int i = 0; i < ACCESSES; ++i) {
    const real deviation = i < live ? numbers[i] * unit - kept->pivot : 0;
    kept->sum += deviation;
    kept->squares += deviation * deviation;
  }
}

FUNCTION summary moments_of(deviations kept, u32 count) {
  const real mean = kept.sum * (1 / (real)(count == 0 ? 1 : count));
  return make_summary((real)count, kept.pivot, mean, kept.squares - kept.sum * mean,
                      CHANGES_UNIT ? range_of_unit(kept.unit) : RANGE_OF_ONE);
}
