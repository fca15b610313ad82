// From up to INDICES indices at once to the offsets of the first OPERANDS operands, in 32 bits.

#pragma parameters OPERANDS INDICES

#include "kernels/base/layout.cl"
#include "kernels/base/short_layout.h"

// In unsigned arithmetic, so that an access beyond the end, which is never made, may wrap.
typedef struct {
  u32 of[MAX_OPERANDS];
} short_offsets;

// As `locate`, over the axes [first, end), each of which is read once. Uses up `index`.
FUNCTION void locate_all(const short_axis* axis, u32 first, u32 end, u32* index, short_offsets* at,
                         const int count) {
  UNROLL for (int i = 0; i < count; ++i) { UNROLL for (int k = 0; k < OPERANDS; ++k) at[i].of[k] = 0; }
  u32 d = first;
  ROLLED for (; d + 1 < end; ++d) {
    u32 along[INDICES];
    UNROLL for (int i = 0; i < count; ++i) {
      const u32 rest = quotient(index[i], axis[d].by_extent);
      along[i] = index[i] - rest * axis[d].extent;
      index[i] = rest;
    }
    UNROLL for (int k = 0; k < OPERANDS; ++k) {
      UNROLL for (int i = 0; i < count; ++i) at[i].of[k] += along[i] * axis[d].stride[k];
    }
  }
  UNROLL for (int i = 0; i < count; ++i) {
    UNROLL for (int k = 0; k < OPERANDS; ++k) at[i].of[k] += index[i] * axis[d].stride[k];
  }
}
