// The logistic function of each element.

#pragma parameters WIDE TILED BYTES BFLOAT

#include "kernels/base/reals.cl"
#include "kernels/elementwise/map.h"

enum { OUT_BYTES = BYTES, A_BYTES = BYTES, B_BYTES = 0, C_BYTES = 0, OPERATIONS = 1, LIMB_OPERATIONS = 0 };

FUNCTION pack apply(const map_arguments* arguments, const int operation, pack a, pack b, pack c) {
  return rounded(logistic(widened(a)));
}

#include "kernels/elementwise/map.cl"

FUNCTION void run(const map_arguments* a, map_buffers buffers, __local u32* exchange, __local u8* shared) {
  map_elements(a, buffers, shared);
}
