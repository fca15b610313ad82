#pragma once

// A segmented sort treats each segment by its length. `short_segments` sorts the short ones in registers and
// lists the others; `segment_tiles` sorts a list's tiles on the chip; and passes of `segment_merge` join the
// tiles of the segments that have several.

#include "offsets.h"
#include "sort_operands.h"

BEGIN_SHARED_TYPES

enum {
  TEAM_SIZES = 6,       // 1, 2, 4 ... 32 threads sort a short segment
  MAX_TILE_LISTS = 5,   // one for each size of block. The last takes all longer segments, tile by tile
  BLOCK_SEGMENTS = 128  // the most that a block of short_segments takes
};

// The counters are the length of each list, the most merge passes that a segment needs, and whether any
// offset descends.
enum { MOST_PASSES = MAX_TILE_LISTS, OFFSETS_DESCEND, SEGMENT_COUNTERS };

// The small form of sort_operands, for rank 1.
typedef struct {
  key_order order;
  i64 stride[MAX_OPERANDS];
  u32 value_bytes;
  u32 unused;
} segment_operands;

// An entry of a list.
typedef struct {
  u64 segment_start;
  u64 segment_length;
  u32 index;  // of the tile in its segment
  u32 unused;
} listed_tile;

typedef struct {
  u64 first;        // of its entries
  u32 room;         // the most entries that any offsets can give it
  u32 tile_length;  // no longer segment is in this list, unless it is the last
} tile_list;

// A segment's kind is its team's size as an exponent, or TEAM_SIZES plus its list.
enum { SEGMENT_KINDS = TEAM_SIZES + MAX_TILE_LISTS };

// The segments of a block of short_segments, by kind. Its size is a multiple of 16.
typedef struct {
  u64 floor;  // of its offsets, if any descend
  u32 descends;
  u32 unused;
  u32 count[SEGMENT_KINDS];
  u32 claimed[MAX_TILE_LISTS];  // the first of the entries that the block took from each list
  u8 member[SEGMENT_KINDS][BLOCK_SEGMENTS];
} segment_census;

typedef struct {
  segment_operands operands;
  tile_list lists[MAX_TILE_LISTS];
  offset_list offsets;
  u32 team_sizes;  // those in use
  u32 list_count;
} short_segments_arguments;

typedef struct {
  segment_operands operands;
  tile_list list;
  u32 list_index;
  u32 pass;  // segment_merge joins runs of 2^pass tiles
} segment_tiles_arguments;

typedef segment_tiles_arguments segment_merge_arguments;

END_SHARED_TYPES
