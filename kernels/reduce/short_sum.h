#pragma once

#include "kernels/base/short_layout.h"

BEGIN_COMMON

// The loads that a thread has in flight, over all of its lanes, and the most lanes that it takes.
enum { SHORT_SUM_LOADS = 16, MOST_SHORT_LANES = 4 };

typedef struct {
  u32 lanes;
  u32 rank;
  short_axis axis[MAX_RANK];  // Axis 0 is the lane. The operands are the source and the destination.
} short_sum_arguments;

END_COMMON
