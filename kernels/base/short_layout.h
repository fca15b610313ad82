#pragma once

// A descriptor's axes in 32 bits, for kernels that spend much of their time on finding elements.

#include "kernels/base/layout.h"

BEGIN_COMMON

// As a `layout_axis`. Every index and offset of one launch is below 2^30, so 32 bits that wrap will do.
typedef struct {
  u32 extent;
  divisor by_extent;
  u32 stride[MAX_OPERANDS];
} short_axis;

END_COMMON
