// Interpolation between two floats of type REAL that never overflows.

#pragma parameters REAL

#include "kernels/base/integers.h"

FUNCTION bool is_bounded(REAL value) { return value - value == 0; }

// The point that lies weight / 2^shift of the way from `near` to `far`, where that fraction is at most 1/2.
FUNCTION REAL blend(REAL near, REAL far, u64 weight, u32 shift) {
  const REAL share = ldexp((REAL)weight, -(int)shift), sum = near + far, distance = far - near;
  if (!is_bounded(near) || !is_bounded(far)) return sum;
  if (share == (REAL)0.5f && is_bounded(sum)) return sum * share;
  return is_bounded(distance) ? fma(distance, share, near)
                              : 2 * fma(far * (REAL)0.5f - near * (REAL)0.5f, share, near * (REAL)0.5f);
}
