// The first pass of a mean and a variance.

#pragma parameters WIDE BYTES BFLOAT

#include "kernels/reduce/moments.cl"

enum {
  INPUT_BYTES = BYTES,
  VECTOR_LENGTH = LANESORT_VECTOR_LENGTH(BYTES, WIDE),
  ACCESSES = LANESORT_SPLIT_ACCESSES(BYTES, WIDE)
};

typedef pack fold_input;

// Deviations from a column's own first number. With one of its n numbers as the pivot, the sum of squares is
// at most n times the spread, and n is small.
typedef struct {
  int range;
  real pivot, sum, squares;
} tally;

// The squares of all halves are far from the limits of a float, so their unit stays 1.
enum { CHANGES_UNIT = BYTES > 2 || BFLOAT };

FUNCTION fold_input load_input(__global const u8* from) { return load_vector(from, 1, BYTES, VECTOR_LENGTH); }

FUNCTION void take(tally* kept, const fold_input* inputs, const int j, u32 live, bool first) {
  real numbers[ACCESSES];
  real largest = 0;
  UNROLL for (int i = 0; i < ACCESSES; ++i) {
    numbers[i] = widened(element_at(inputs[i], j, BYTES, VECTOR_LENGTH));
    largest = fmax(largest, fabs(numbers[i]));
  }
  const int range = CHANGES_UNIT ? range_of(largest) : RANGE_OF_ONE;
  if (first) {
    kept->range = range;
    kept->pivot = numbers[0] * unit_of(range);
  } else if (CHANGES_UNIT && range > kept->range) {
    const real ratio = change_of_unit(kept->range, range);
    const tally changed = {range, kept->pivot * ratio, kept->sum * ratio, kept->squares * ratio * ratio};
    *kept = changed;
  }
  const real unit = CHANGES_UNIT ? unit_of(kept->range) : 1;
  UNROLL for (int i = 0; i < ACCESSES; ++i) {
    const real deviation = i < live ? numbers[i] * unit - kept->pivot : 0;
    kept->sum += deviation;
    kept->squares += deviation * deviation;
  }
}

FUNCTION summary summary_of(tally kept, u32 count) {
  const real mean = kept.sum * (1 / (real)(count == 0 ? 1 : count));
  return make_summary((real)count, kept.pivot, mean, kept.squares - kept.sum * mean,
                      CHANGES_UNIT ? kept.range : RANGE_OF_ONE);
}

#include "kernels/reduce/fold.cl"

enum { WAITS_ITSELF };

FUNCTION void run(const fold_arguments* a, fold_buffers buffers, __local u32* exchange,
                  __local summary* shared) {
  fold_lanes(a, buffers, shared);
}
