// What a thread of the elementwise engine holds, and where its accesses lie; see map.cl.

#pragma parameters WIDE TILED OUT_BYTES A_BYTES B_BYTES C_BYTES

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

#pragma instantiate "kernels/base/short_layout.cl" with OPERANDS = INPUTS + 1, INDICES = ACCESSES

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
