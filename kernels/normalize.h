#pragma once

#include "shares.h"

BEGIN_SHARED_TYPES

typedef struct {
  sharing shares;  // operands: x, out, the sample's first group, the channel; a lane stays in one channel
  u64 group_channels;
  divisor by_group_channels;
  i64 scale_stride, bias_stride;
  u32 silu;
  u32 unused;
} normalize_arguments;

END_SHARED_TYPES
