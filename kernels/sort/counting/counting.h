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

// The shared memory of count_keys holds the copies of each bin of a slice side by side. WARP spare bins
// follow them, which count the keys of other slices.
typedef struct {
  u32 spare_bins, bytes;
} slice_layout;

COMMON_FUNCTION slice_layout lay_out_slice(u32 bins, u32 copies_log2) {
  const slice_layout at = {bins << copies_log2, 4 * ((bins << copies_log2) + WARP)};
  return at;
}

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
