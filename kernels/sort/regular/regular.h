#pragma once

// A sort by regular sampling takes three launches, and its buckets fit a tile whatever the keys:
//
//   block_sort  sorts each run of the lane, and writes every g-th word of it as a sample
//   split_runs  picks splitters among the samples, cuts each run at them, and joins the pieces to buckets
//   block_sort  sorts each bucket
//
// The samples up to a splitter tell to within g - 1 how many keys of a run come before it. So with r runs, a
// bucket of s samples has at most s g + r (g - 1) keys. Equal keys are shared out in the order of their runs,
// so that they cannot swell a bucket, and the sort is stable.

#include "kernels/block/tile.h"
#include "kernels/sort/on_chip/block_sort.h"

BEGIN_COMMON

typedef struct {
  sort_operands operands;  // from the sorted runs to the buckets
  sampled_runs runs;
  u8 bucket_bits;  // of a lane; at least 1
  u8 payload;      // one of the following
} split_runs_arguments;

enum {
  BARE_WORDS,    // The sort is not stable, and its buckets hold words.
  KEPT_PAYLOAD,  // The keys and any values move as they are.
  RUN_POSITIONS  // The values are positions in a run, and become those in the lane.
};

// A block makes two buckets, and so three cuts.
enum { CUTS = 3 };

// `split_runs` has two bounds of 16 bits for each cut of each run, and then the tile of the samples. The
// pieces and a total for each cut, of 8 bytes each, later overwrite that.
typedef struct {
  u32 tile, bytes;
} split_runs_layout;

COMMON_FUNCTION split_runs_layout lay_out_split_runs(u32 runs, u32 threads, u32 items, u32 key_bytes) {
  split_runs_layout at = {0, (4 * CUTS * runs + 15) / 16 * 16};
  at.tile = next_array(&at.bytes, tile_bytes(threads, items, key_bytes));
  return at;
}

END_COMMON
