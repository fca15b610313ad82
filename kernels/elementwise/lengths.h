#pragma once

#include "kernels/base/layout.h"
#include "kernels/base/per_lane.h"

BEGIN_COMMON

typedef struct {
  per_lane_operand lengths;
  u64 lanes;
  u64 extent;
} clamp_lengths_arguments;

typedef struct {
  layout shape;  // of the source and the destination
  per_lane_operand lengths;
  u64 extent;
  u32 lane_blocks;
  u32 element_bytes;
} copy_prefixes_arguments;

END_COMMON
