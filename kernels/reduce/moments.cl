// The count, mean and variance of some numbers, as a summary of fold.cl. The numbers are first multiplied by
// a power of two that brings the largest near 1. That is exact, and then no difference or square can overflow
// or vanish, whatever finite numbers they are.

#pragma parameters BYTES BFLOAT

#include "kernels/base/reals.cl"
#include "kernels/reduce/fold.h"

// The mean is the sum of two reals, so that a large one keeps the digits that tell its numbers apart. The
// lowest bits of the second hold the summary's `range`, which keeps it to the 16 bytes of one access.
typedef struct ALIGNED(16) {
  real count;
  real mean_high, mean_low;
  real spread;  // the sum of squared deviations
} summary;

// A number's standard score is (x * unit - mean_high - mean_low) * inverse_deviation.
typedef struct ALIGNED(16) {
  real unit;
  real mean_high, mean_low;
  real inverse_deviation;
} standard_form;

// Magnitudes fall into nine ranges of RANGE_BINADES powers of two. The unit of a range scales it to near 1.
// Range 4 has the magnitudes around 1, and the unit 1.
enum {
  FRACTION_BITS = BYTES == 8 ? 52 : 23,
  MAX_POWER = BYTES == 8 ? 1022 : 126,  // this power of two and its inverse are normal numbers
  RANGE_BINADES = (MAX_POWER + 2) / 4,
  RANGE_OF_ONE = 4,
  RANGE_MASK = 15
};

// The squares of all halves are far from the limits of a float, so their unit stays 1.
enum { CHANGES_UNIT = BYTES > 2 || BFLOAT };

FUNCTION int exponent_of(real value) {
  return (int)(bits_of_real(fabs(value)) >> FRACTION_BITS) - MAX_POWER - 1;
}

FUNCTION real power_of_two(int exponent) {
  return real_of_bits((u64)(min(max(exponent, -(int)MAX_POWER), (int)MAX_POWER) + MAX_POWER + 1)
                      << FRACTION_BITS);
}

FUNCTION int range_of(real magnitude) {
  return (exponent_of(magnitude) + RANGE_BINADES / 2 + RANGE_OF_ONE * RANGE_BINADES) / RANGE_BINADES;
}

FUNCTION real unit_of(int range) { return power_of_two((RANGE_OF_ONE - range) * RANGE_BINADES); }

FUNCTION int range_of_unit(real unit) { return 2 * RANGE_OF_ONE - range_of(unit); }

// What a number in one range's unit is multiplied by, to be in another's.
FUNCTION real change_of_unit(int from, int to) {
  return unit_of(to) * power_of_two((from - RANGE_OF_ONE) * RANGE_BINADES);
}

FUNCTION int range_in(summary found) {
  return CHANGES_UNIT ? (int)(bits_of_real(found.mean_low) & RANGE_MASK) : RANGE_OF_ONE;
}

// `low` is made less than a rounding of the mean first, so that the bits which it gives up hardly count.
FUNCTION summary make_summary(real count, real high, real low, real spread, int range) {
  const real mean = high + low;
  const real_bits rest = bits_of_real(low - (mean - high));
  const summary made = {count, mean, real_of_bits((rest & ~(real_bits)RANGE_MASK) | range), spread};
  return made;
}

FUNCTION summary in_range(summary old, int range) {
  const real ratio = change_of_unit(range_in(old), range);
  const summary made = {old.count, old.mean_high * ratio, old.mean_low * ratio, old.spread * ratio * ratio};
  return made;
}

// The update of Chan, Golub and LeVeque. It adds only terms that are not negative, so nothing cancels.
FUNCTION summary merged(summary a, summary b) {
  if (b.count == 0) return a;
  if (a.count == 0) return b;
  const int range = max(range_in(a), range_in(b));
  if (range_in(a) != range_in(b)) {
    a = in_range(a, range);
    b = in_range(b, range);
  }
  const real count = a.count + b.count;
  const real distance = (b.mean_high - a.mean_high) + (b.mean_low - a.mean_low);
  const real pull = distance * (a.count == b.count ? (real)0.5f : b.count / count);
  return make_summary(count, a.mean_high, a.mean_low + pull, a.spread + b.spread + distance * pull * a.count,
                      range);
}

// `standard_form_of` where the unit is 1 and epsilon is neither huge nor tiny. Nothing can then leave the
// normal numbers, so plain products do for `ldexp`, which takes many instructions.
FUNCTION standard_form usual_form_of(split_number epsilon, summary found, real variance) {
  const real total = variance + real_of_bits(epsilon.fraction) * power_of_two(epsilon.exponent);
  const real unit = power_of_two(-(exponent_of(total) >> 1));
  const standard_form made = {unit, found.mean_high * unit, found.mean_low * unit,
                              1 / sqrt(total * unit * unit)};
  return made;
}

// Changes to the unit in which variance + epsilon is near 1. A constant group scores 0, even with no epsilon.
FUNCTION standard_form standard_form_of(split_number epsilon, summary found) {
  standard_form made = {0, 0, 0, 0};
  if (found.spread <= 0) return made;
  const real variance = found.spread / found.count;
  const bool usual_epsilon =
      epsilon.fraction == 0 || max(epsilon.exponent, -epsilon.exponent) < MAX_POWER / 2;
  if (range_in(found) == RANGE_OF_ONE && usual_epsilon) return usual_form_of(epsilon, found, variance);
  const int old_unit = exponent_of(unit_of(range_in(found)));
  const int deviation = max(exponent_of(variance) - 2 * old_unit, epsilon.exponent) >> 1;
  const real total = ldexp(variance, -2 * (old_unit + deviation)) +
                     ldexp(real_of_bits(epsilon.fraction), epsilon.exponent - 2 * deviation);
  made.unit = power_of_two(-deviation);
  const int new_unit = exponent_of(made.unit);
  made.mean_high = ldexp(found.mean_high, new_unit - old_unit);
  made.mean_low = ldexp(found.mean_low, new_unit - old_unit);
  made.inverse_deviation = ldexp(1 / sqrt(total), -deviation - new_unit);
  return made;
}

FUNCTION void write_summary(const fold_arguments* a, __global u8* destination, i64 at, summary found) {
  if (a->writes == WRITE_STANDARD) {
    ((__global standard_form*)destination)[at] = standard_form_of(a->epsilon, found);
  } else {
    ((__global summary*)destination)[at] = found;
  }
}
