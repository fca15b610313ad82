#pragma once

#include "kernels/reduce/work_split.h"

BEGIN_COMMON

typedef struct {
  work_split split;  // operands: x, out, the sample's first group, the channel; a lane stays in one channel
  u64 group_channels;
  divisor by_group_channels;
  i64 scale_stride, bias_stride;
  u32 silu;
  u32 unused;
} normalize_arguments;

END_COMMON
