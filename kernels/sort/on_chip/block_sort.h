#pragma once

#include "kernels/sort/operands.h"

BEGIN_COMMON

typedef struct {
  sort_operands operands;
  u32 bucket_bits;    // a lane has 2^bucket_bits buckets; with 0 it is not partitioned
  u16 joins_buckets;  // one block takes two neighbouring buckets that fit a tile
  u16 has_lengths;    // and more of them in a lane that is shorter than was planned for
} block_sort_arguments;

END_COMMON
