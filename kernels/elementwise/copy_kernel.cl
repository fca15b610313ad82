// Copies a strided array, and extends narrower elements with zeros.

#pragma parameters WIDE TILED BYTES SOURCE_BYTES

#include "kernels/base/packs.cl"
#include "kernels/elementwise/map.h"

enum {
  OUT_BYTES = BYTES,
  A_BYTES = SOURCE_BYTES,
  B_BYTES = 0,
  C_BYTES = 0,
  OPERATIONS = 1,
  LIMB_OPERATIONS = BYTES == SOURCE_BYTES
};

FUNCTION pack apply(const map_arguments* arguments, const int operation, pack a, pack b, pack c) { return a; }

#include "kernels/elementwise/map.cl"

FUNCTION void run(const map_arguments* a, map_buffers buffers, __local u32* exchange, __local u8* shared) {
  map_elements(a, buffers, shared);
}
