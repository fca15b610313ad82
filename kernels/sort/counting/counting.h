#pragma once

// The counting sort of 8- and 16-bit keys without a payload. `count_keys` counts each bit pattern,
// `find_runs` turns the counts into where each run of equal keys ends in the sorted lane, and `write_runs`
// writes the runs.

#include "kernels/sort/operands.h"

BEGIN_COMMON

enum { RUNS_PER_THREAD = 4 };  // in each step of find_runs

// A lane's counts are the sum of its tables. Each has a 32-bit bin for every bit pattern of a key.
typedef struct {
  sort_operands operands;
  u32 lanes;
  u32 chunk_length;      // the keys that a block reads
  u32 chunks_per_table;  // few enough that no bin overflows. With 1, the tables need no clearing
  u32 tables;            // of a lane
  u32 slices;            // the blocks that read one chunk, each for the bins that fit its shared memory
  u32 slice_bins;
  u32 copies_log2;  // of each bin in shared memory, so that the threads of a warp seldom share a bank
  u32 unused;
} count_keys_arguments;

typedef struct {
  key_order order;
  u32 tables;
  u32 parts;  // the blocks that share a lane's bins
} find_runs_arguments;

typedef struct {
  sort_operands operands;
  u32 lanes;
  u32 tile_length;  // the keys that a block writes
} write_runs_arguments;

END_COMMON
