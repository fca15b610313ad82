// What a thread of the elementwise engine holds, and where its accesses lie; see map.cl.

#pragma parameters WIDE TILED OUT_BYTES A_BYTES B_BYTES C_BYTES

#include "kernels/base/layout.cl"
#include "kernels/base/packs.cl"
#include "kernels/elementwise/map.h"

enum {
  WIDEST = (OUT_BYTES | A_BYTES | B_BYTES | C_BYTES) >= 16  ? 16
           : (OUT_BYTES | A_BYTES | B_BYTES | C_BYTES) >= 8 ? 8
           : (OUT_BYTES | A_BYTES | B_BYTES | C_BYTES) >= 4 ? 4
           : (OUT_BYTES | A_BYTES | B_BYTES | C_BYTES) >= 2 ? 2
                                                            : 1,
  INPUTS = C_BYTES != 0   ? 3
           : B_BYTES != 0 ? 2
                          : 1,
  VECTOR_LENGTH = LANESORT_VECTOR_LENGTH(WIDEST, WIDE),
  ACCESSES = LANESORT_MAP_ACCESSES(WIDEST, WIDE, TILED),
  ACCESSES_LOG2 = (ACCESSES > 1) + (ACCESSES > 2) + (ACCESSES > 4) + (ACCESSES > 8),
};

FUNCTION int input_bytes(const int k) { return k == 0 ? A_BYTES : k == 1 ? B_BYTES : C_BYTES; }

typedef struct {
  __global u8* out;
  __global const u8* a;
  __global const u8* b;
  __global const u8* c;
} map_buffers;

// What a thread holds between its loads and its stores.
typedef struct {
  pack input[MAP_INPUTS][ACCESSES];
  i32 out_offset[ACCESSES];
  bool live[ACCESSES];
} holdings;

// In unsigned arithmetic, so that an access beyond the end, which is never made, may wrap.
typedef struct {
  u32 of[MAX_OPERANDS];
} short_offsets;

// As `locate`, in 32 bits and for several indices at once, so that each axis is read once. Uses up `index`.
FUNCTION void locate_all(const map_arguments* a, u32 first, u32* index, short_offsets* at, const int count) {
  UNROLL for (int i = 0; i < count; ++i) { UNROLL for (int k = 0; k <= INPUTS; ++k) at[i].of[k] = 0; }
  u32 d = first;
  ROLLED for (; d + 1 < a->rank; ++d) {
    u32 along[ACCESSES];
    UNROLL for (int i = 0; i < count; ++i) {
      const u32 rest = quotient(index[i], a->axis[d].by_extent);
      along[i] = index[i] - rest * a->axis[d].extent;
      index[i] = rest;
    }
    UNROLL for (int k = 0; k <= INPUTS; ++k) {
      UNROLL for (int i = 0; i < count; ++i) at[i].of[k] += along[i] * a->axis[d].stride[k];
    }
  }
  UNROLL for (int i = 0; i < count; ++i) {
    UNROLL for (int k = 0; k <= INPUTS; ++k) at[i].of[k] += index[i] * a->axis[d].stride[k];
  }
}
