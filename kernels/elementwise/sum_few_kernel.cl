// A sum of one, two or three terms, each of which is an input. The operation is their number less one.

#pragma parameters WIDE TILED BYTES BFLOAT

#include "kernels/base/reals.cl"
#include "kernels/elementwise/map.h"

enum {
  OUT_BYTES = BYTES,
  A_BYTES = BYTES,
  B_BYTES = BYTES,
  C_BYTES = BYTES,
  OPERATIONS = 1,
  LIMB_OPERATIONS = 0
};

// Starting from +0 gives the sum of negative zeros the sign that a longer one has.
FUNCTION pack apply(const map_arguments* arguments, const int operation, pack a, pack b, pack c) {
  const u32 more = arguments->operation;
  return rounded(0 + widened(a) + (more > 0 ? widened(b) : 0) + (more > 1 ? widened(c) : 0));
}

#include "kernels/elementwise/map.cl"

FUNCTION void run(const map_arguments* a, map_buffers buffers, __local u32* exchange, __local u8* shared) {
  map_elements(a, buffers, shared);
}
