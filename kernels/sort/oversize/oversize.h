#pragma once

// In the sample sort, an unlucky sample can leave buckets that exceed a tile. The last partition pass lists
// those, and the whole device finishes them in a bounded time, whatever the keys:
//
//   - Such a bucket is cut into tiles, which `oversize_merge` sorts and then merges in passes.
//   - One that would need too many passes is radix sorted instead, by `oversize_radix`. A small sort that has
//     such a bucket radix sorts all, and so does not wait for both kinds of work.
//
// Either kind of work is a list of parts: tiles, or for the radix sort stretches of several tiles. A level is
// one step over all parts, and a job is one part on one level. A job needs the jobs of its bucket on the
// level before. Blocks take jobs by ticket, in the order of the levels. So where a block may wait for one
// with an earlier ticket, one launch runs all levels; elsewhere each level has a launch.
//
// After `list_lanes`, that radix sort also sorts whole lanes, and so takes two launches in all.

#include "kernels/sort/on_chip/block_sort.h"

BEGIN_COMMON

enum { MAX_LEVELS = 64 };

typedef struct {
  u64 longest_merged;    // Longer buckets are radix sorted.
  u32 longest_unlisted;  // A block of its own sorts a bucket up to this length.
  u32 tile;              // the keys of a part of the merges
  u32 least_stretch;     // the keys of a part of the radix sort, or more to stay within `most_stretches`
  u32 most_stretches;    // of a bucket; each reads the counts of all others
  u32 tile_room;         // the capacity of the list of tiles, which suffices for any keys
  u32 radix_takes_all;   // whether the radix sort, if it has any work, also takes the buckets that would be
                         // merged
} oversize_limits;

// A stretch's counts have 32 bits, which overrules `most_stretches`.
COMMON_FUNCTION u32 stretches_of(u64 bucket_length, u32 least_stretch, u32 most_stretches) {
  const u64 shortest = (bucket_length - 1) / least_stretch + 1, longest = (bucket_length >> 30) + 1;
  return (u32)(shortest <= most_stretches ? shortest : longest > most_stretches ? longest : most_stretches);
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
  u32 count;  // of those
  u32 done;   // in the first part: how many of the bucket's jobs have ended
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
  u16 precedes_radix;      // whether the next one is `oversize_radix`
  u16 starts_odd;          // 1 if a bucket lies in `keys` when an odd number of passes is left, else 0
} oversize_merge_arguments;

typedef struct {
  sort_operands operands;  // The buckets lie in KEYS and VALUES. The spare buffers have their strides.
  level_range levels;
  u32 first_bit;
  u16 digit_bits;
  u16 passes;        // an even number
  u8 reads_words;    // whether the buckets hold words already, and not keys
  u8 follows_lists;  // whether the previous launch writes the buckets and their lists
  u16 paired;        // whether each key of 4 bytes has its value of 4 right behind it, but for the outputs
  u16 copies_first;  // 1 if level 0 copies the buckets to the spare buffers, else 0
  // The levels of a pass: one counts a digit, one scans the counts, and one moves the keys. Where the keys
  // fit the cache, or each stretch is one tile, the last two are one.
  u16 steps;
} oversize_radix_arguments;

typedef struct {
  sort_operands operands;  // The outputs are dense.
  oversize_limits limits;
  u32 lane_blocks;
  u32 unused;
} list_lanes_arguments;

END_COMMON
