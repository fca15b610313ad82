#pragma once

// The bitonic sort of any length. Every comparator puts the lesser element first, so those that reach past a
// lane's end have nothing to do and no padding is stored. An index counts as if each lane were padded to
// 2^lane_bits places. Stage s merges sorted runs into runs of 2^s, in steps of falling distance.

#include "kernels/sort/operands.h"

BEGIN_COMMON

typedef struct {
  sort_operands operands;  // lanes of any rank
  u64 lanes;
  u64 length;
  u32 lane_bits;
  u32 tile_bits;
  u32 stage;     // this launch works towards sorted runs of 2^stage
  u32 distance;  // bitonic_step: its comparators join elements 2^distance apart
  u32 stable;    // positions break ties
  u32 unused;
} bitonic_arguments;

END_COMMON
