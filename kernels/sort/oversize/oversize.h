#pragma once

// In the sample sort, an unlucky sample can leave buckets that exceed a tile. The last partition pass lists
// those, and the whole device finishes them in a bounded time, whatever the keys:
//
//   - Such a bucket is cut into tiles, which `oversize_merge` sorts and then merges in passes.
//   - One that would need too many passes is radix sorted instead, by `oversize_radix`.
//
// Either kind of work is a list of parts: tiles, or for the radix sort stretches of several tiles. A level is
// one step over all parts, and a job is one part on one level. A job needs the jobs of its bucket on the
// level before. Blocks take jobs by ticket, in the order of the levels. So where a block may wait for one
// with an earlier ticket, one launch runs all levels; elsewhere each level has a launch.

#include "kernels/sort/on_chip/block_sort.h"

BEGIN_COMMON

enum { MAX_LEVELS = 32 };

typedef struct {
  u64 longest_merged;    // Longer buckets are radix sorted.
  u32 longest_unlisted;  // A block of its own sorts a bucket up to this length.
  u32 tile;              // the keys of a part of the merges
  u32 least_stretch;     // the keys of a part of the radix sort, or more to stay within `most_stretches`
  u32 most_stretches;    // of a bucket; each reads the counts of all others
  u32 tile_room;         // the capacity of the list of tiles, which suffices for any keys
  u32 unused;
} oversize_limits;

COMMON_FUNCTION u32 stretch_length(u64 bucket_length, u32 least_stretch, u32 most_stretches) {
  const u64 even = (bucket_length / most_stretches / WARP + 1) * WARP;
  return even < least_stretch ? least_stretch : even >> 30 != 0 ? 1u << 30 : (u32)even;
}

typedef struct {
  u32 parts;
  u32 levels;               // the most that any bucket needs
  u32 tickets[MAX_LEVELS];  // those handed out by the launch that starts at each level
} job_list;

// In global memory it is followed by `tile_room` parts for the tiles, and then by those for the stretches.
typedef struct {
  oversize_limits limits;
  job_list tiles;
  job_list stretches;
} oversize_lists;

// A bucket's parts are neighbours in their list.
typedef struct {
  u64 bucket_start;  // in its lane
  u64 bucket_length;
  u32 lane;
  u32 index;  // among the bucket's parts
  u32 done;   // in the first part: how many of the bucket's jobs have ended
  u32 unused;
} oversize_part;

// The levels [first, end) that a launch runs.
typedef struct {
  u32 first;
  u32 end;
} level_range;

typedef struct {
  block_sort_arguments sort;
  level_range levels;
  u16 sorts_buckets;       // whether each block first sorts a bucket
  u16 follows_block_sort;  // whether the previous launch is `block_sort`
  u32 starts_odd;          // 1 if a bucket lies in `keys` when an odd number of passes is left, else 0
} oversize_merge_arguments;

typedef struct {
  sort_operands operands;  // The buckets lie in KEYS and VALUES. The spare buffers have their strides.
  // Level 2i counts digit i, level 2i + 1 moves the keys by it, and the last level writes the outputs.
  level_range levels;
  u32 first_bit;
  u32 digit_bits;
  u32 passes;       // an even number
  u32 reads_words;  // whether the buckets hold words already, and not keys
} oversize_radix_arguments;

// Where the arrays of `oversize_radix` start in shared memory, after a 64-bit cursor for each digit.
typedef struct {
  u32 counters, values, keys, origins, digits, bytes;
} oversize_radix_layout;

COMMON_FUNCTION oversize_radix_layout lay_out_oversize_radix(u32 threads, u32 items, u32 key_bytes,
                                                             u32 value_bytes, u32 digit_bits) {
  oversize_radix_layout at = {0, 0, 0, 0, 0, 8u << digit_bits};
  at.counters = next_array(&at.bytes, 4 * (threads / WARP) << digit_bits);
  at.values = next_array(&at.bytes, threads * items * value_bytes);
  at.keys = next_array(&at.bytes, threads * items * key_bytes);
  at.origins = next_array(&at.bytes, threads * items * 2);
  at.digits = next_array(&at.bytes, threads * items);
  return at;
}

END_COMMON
