#pragma once

#include "kernels/sort/oversize/oversize.h"

BEGIN_COMMON

typedef struct {
  sort_operands operands;
  u32 bucket_bits;  // a lane has 2^bucket_bits buckets; with 0 it is not partitioned
  u32 joins_buckets;
  u32 bucket_blocks;  // Later blocks only take the jobs of oversize buckets.
  u32 starts_odd;     // whether the buckets lie where an odd number of merge passes would start
  level_range levels;
} block_sort_arguments;

END_COMMON
