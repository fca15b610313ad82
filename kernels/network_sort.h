#pragma once

#include "sort_operands.h"

BEGIN_SHARED_TYPES

// How a block's threads walk its lanes in global memory.
enum {
  WALK_PACKED,        // every operand holds lane after lane without gaps
  WALK_ALONG_LANES,   // neighbouring threads take neighbouring elements of a lane
  WALK_ACROSS_LANES,  // neighbouring threads take neighbouring lanes
};

typedef struct {
  sort_operands operands;
  u64 lanes;
  u32 team_bits;  // a lane has 2^team_bits threads, of one warp
  u32 walk;
} network_sort_arguments;

END_SHARED_TYPES
