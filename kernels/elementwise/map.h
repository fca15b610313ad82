#pragma once

#include "kernels/base/layout.h"
#include "kernels/base/packs.h"

BEGIN_COMMON

enum { MAP_INPUTS = MAX_OPERANDS - 1, NOT_TRANSPOSED = -1 };

// The accesses that a thread has in flight for each operand. `widest` is the size of the widest operand's
// element.
#define LANESORT_MAP_ACCESSES(widest, wide, tiled) \
  ((wide) ? ((tiled) ? 4 : 2) : (tiled) && (widest) <= 2 ? 16 : (widest) <= 4 ? 8 : 4)

typedef struct {
  u32 side_log2;  // in elements
  u32 count;
  divisor by_count;
} tile_axis;

// Every index and offset of one launch is below 2^30.
typedef struct {
  layout shape;                   // operands: the output, then the inputs
  tile_axis tiles[2];             // tiled: how axes 0 and 1 are cut
  i32 transposed_at[MAP_INPUTS];  // tiled: the byte of shared memory where an input is transposed, or
                                  // NOT_TRANSPOSED
  u32 begin, end;                 // flat: the indices that whole vectors cover
  u32 count;                      // flat: of all indices
  u32 crosses_rows;  // flat: whether a vector may hold the end of one row and the start of the next
  u32 operation;
} map_arguments;

END_COMMON
