#pragma once

// The count, mean and variance of some numbers, as a summary of fold.cl. The numbers are first multiplied by
// a power of two that brings the largest near 1. That is exact, and then no difference or square can overflow
// or vanish, whatever finite numbers they are.

#include "fold.h"
#include "reals.cl"

// The mean is the sum of two reals, so that a large one keeps the digits that tell its numbers apart.
typedef struct {
  real count;
  real unit;  // the power of two
  real mean_high, mean_low;
  real spread;  // the sum of squared deviations
} summary;

// A number's standard score is (x * unit - mean_high - mean_low) * inverse_deviation.
typedef struct ALIGNED(16) {
  real unit;
  real mean_high, mean_low;
  real inverse_deviation;
} standard_form;

enum {
  FRACTION_BITS = BYTES == 8 ? 52 : 23,
  MAX_POWER = BYTES == 8 ? 1022 : 126,  // this power of two and its inverse are normal numbers
  UNIT_STEP = 16  // Units lie this many binades apart, so that most summaries of a group have the same.
};

FUNCTION int exponent_of(real value) {
  return (int)(bits_of_real(fabs(value)) >> FRACTION_BITS) - MAX_POWER - 1;
}

FUNCTION real power_of_two(int exponent) {
  return real_of_bits((u64)(min(max(exponent, -(int)MAX_POWER), (int)MAX_POWER) + MAX_POWER + 1)
                      << FRACTION_BITS);
}

// Brings a magnitude within half a step of 1, as far as a normal number can.
FUNCTION real unit_for(real magnitude) {
  return power_of_two(-((exponent_of(magnitude) + UNIT_STEP / 2) & -UNIT_STEP));
}

FUNCTION real ratio_of_units(real to, real from) {
  return to * real_of_bits(2 * bits_of_real(1) - bits_of_real(from));
}

FUNCTION summary in_unit(summary old, real unit) {
  const real ratio = ratio_of_units(unit, old.unit);
  const summary made = {old.count, unit, old.mean_high * ratio, old.mean_low * ratio,
                        old.spread * ratio * ratio};
  return made;
}

// The update of Chan, Golub and LeVeque. It adds only terms that are not negative, so nothing cancels.
FUNCTION summary merged(summary a, summary b) {
  if (b.count == 0) return a;
  if (a.count == 0) return b;
  if (a.unit != b.unit) {
    a = in_unit(a, min(a.unit, b.unit));
    b = in_unit(b, a.unit);
  }
  summary both;
  both.count = a.count + b.count;
  both.unit = a.unit;
  const real distance = (b.mean_high - a.mean_high) + (b.mean_low - a.mean_low);
  const real pull = distance * (b.count / both.count);
  const real low = a.mean_low + pull;
  both.mean_high = a.mean_high + low;
  both.mean_low = low - (both.mean_high - a.mean_high);
  both.spread = a.spread + b.spread + distance * pull * a.count;
  return both;
}

// Changes to the unit in which variance + epsilon is near 1. A constant group scores 0, even with no epsilon.
FUNCTION standard_form standard_form_of(const fold_arguments* a, summary found) {
  standard_form made = {0, 0, 0, 0};
  if (found.spread <= 0) return made;
  const real variance = found.spread / found.count;
  const int old_unit = exponent_of(found.unit);
  const int deviation = max(exponent_of(variance) - 2 * old_unit, a->epsilon_exponent) >> 1;
  const real total = ldexp(variance, -2 * (old_unit + deviation)) +
                     ldexp(real_of_bits(a->epsilon_fraction), a->epsilon_exponent - 2 * deviation);
  made.unit = power_of_two(-deviation);
  const int new_unit = exponent_of(made.unit);
  made.mean_high = ldexp(found.mean_high, new_unit - old_unit);
  made.mean_low = ldexp(found.mean_low, new_unit - old_unit);
  made.inverse_deviation = ldexp(1 / sqrt(total), -deviation - new_unit);
  return made;
}

FUNCTION void write_summary(const fold_arguments* a, __global u8* destination, i64 at, summary found) {
  if (a->writes == WRITE_STANDARD) {
    ((__global standard_form*)destination)[at] = standard_form_of(a, found);
  } else {
    ((__global summary*)destination)[at] = found;
  }
}
