#pragma once

// The count, mean and variance of some numbers, as a summary of fold.cl.

#include "fold.h"
#include "reals.cl"

// The mean is the sum of two reals, so that a large one keeps the digits that tell its numbers apart.
typedef struct ALIGNED(16) {
  real count;
  real mean_high, mean_low;
  real spread;  // the sum of squared deviations; after WRITE_STANDARD, 1 / sqrt(variance + epsilon)
} summary;

// The update of Chan, Golub and LeVeque. It adds only terms that are not negative, so nothing cancels.
FUNCTION summary merged(summary a, summary b) {
  if (b.count == 0) return a;
  if (a.count == 0) return b;
  summary both;
  both.count = a.count + b.count;
  const real distance = (b.mean_high - a.mean_high) + (b.mean_low - a.mean_low);
  const real pull = distance * (b.count / both.count);
  const real low = a.mean_low + pull;
  both.mean_high = a.mean_high + low;
  both.mean_low = low - (both.mean_high - a.mean_high);
  both.spread = a.spread + b.spread + distance * pull * a.count;
  return both;
}

FUNCTION void write_summary(const fold_arguments* a, __global u8* destination, i64 at, summary found) {
  if (a->writes == WRITE_STANDARD)
    found.spread = 1 / sqrt(found.spread / found.count + real_of_bits(a->epsilon));
  ((__global summary*)destination)[at] = found;
}
