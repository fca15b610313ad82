#pragma once

#include "kernels/sort/operands.h"

BEGIN_COMMON

// What each block sorts.
enum { TAKES_LANE, TAKES_BUCKET, TAKES_RUN };

// A lane is cut into `count` runs of `gap * samples` keys, of which the last may be shorter. Every `gap`-th
// word of a sorted run is a sample, and a sample past the lane's end is the greatest word.
typedef struct {
  u16 count;
  u16 gap;
  u16 samples;
} sampled_runs;

COMMON_FUNCTION u32 run_length(sampled_runs runs) { return (u32)runs.gap * runs.samples; }

// Where a run's first sample lies. It differs from run to run, or runs of like keys would all have their
// samples at the same few quantiles.
COMMON_FUNCTION u32 first_sample(sampled_runs runs, u32 run) { return run * runs.gap / runs.count; }

typedef struct {
  sort_operands operands;
  u32 bucket_bits;    // a lane has 2^bucket_bits buckets; with 0 it is not partitioned
  u16 joins_buckets;  // one block takes two neighbouring buckets that fit a tile
  u16 has_lengths;    // and more of them in a lane that is shorter than was planned for
  u16 takes;
  sampled_runs runs;
} block_sort_arguments;

END_COMMON
