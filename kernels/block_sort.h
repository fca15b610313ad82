#pragma once

#include "sort_operands.h"

BEGIN_SHARED_TYPES

typedef struct {
  sort_operands operands;
  u32 bucket_bits;  // a lane has 2^bucket_bits buckets; with 0 it is not partitioned
  u32 joins_buckets;
} block_sort_arguments;

END_SHARED_TYPES
