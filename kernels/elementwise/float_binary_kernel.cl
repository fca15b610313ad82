// The four basic operations on floats. A float has more than twice the digits of a 16-bit float, so rounding
// twice equals rounding once.

#pragma parameters WIDE TILED BYTES BFLOAT

#include "kernels/base/reals.cl"
#include "kernels/elementwise/binary.h"

enum {
  OUT_BYTES = BYTES,
  A_BYTES = BYTES,
  B_BYTES = BYTES,
  C_BYTES = 0,
  OPERATIONS = BINARY_DIVIDE + 1,
  LIMB_OPERATIONS = 0
};

FUNCTION pack apply(const map_arguments* arguments, const int operation, pack a, pack b, pack c) {
  const real x = widened(a), y = widened(b);
  switch (operation) {
    case BINARY_ADD: return rounded(x + y);
    case BINARY_SUBTRACT: return rounded(x - y);
    case BINARY_MULTIPLY: return rounded(x * y);
    default: return rounded(x / y);
  }
}

#include "kernels/elementwise/map.cl"

FUNCTION void run(const map_arguments* a, map_buffers buffers, __local u32* exchange, __local u8* shared) {
  map_elements(a, buffers, shared);
}
