#pragma once

#include "kernels/base/integers.h"

BEGIN_COMMON

// One number for all lanes, or how to find a lane's entry in a buffer that comes with it.
typedef struct {
  i64 number;  // an integer, or the bits of a float
  i64 lane_stride;
  u32 entry_bytes;  // 0 for a number
  u32 unused;
} per_lane_operand;

END_COMMON
