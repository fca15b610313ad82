#pragma once

// A segmented sort treats each segment by its length. `short_segments` sorts the short ones in registers and
// lists the others; `segment_tiles` sorts a list's tiles on the chip; and passes of `segment_merge` join the
// tiles of the segments that have several.

#include "kernels/base/offsets.h"
#include "kernels/block/tile.h"
#include "kernels/order/items.h"
#include "kernels/sort/merged_tile.h"
#include "kernels/sort/operands.h"

BEGIN_COMMON

enum {
  TEAM_SIZES = 6,       // 1, 2, 4 ... 32 threads sort a short segment
  MAX_TILE_LISTS = 5,   // one for each size of block. The last takes all longer segments, tile by tile
  BLOCK_SEGMENTS = 128  // the most that a block of short_segments takes
};

// The counters are the length of each list, the most merge passes that a segment needs, and whether any
// offset descends.
enum { MOST_PASSES = MAX_TILE_LISTS, OFFSETS_DESCEND, SEGMENT_COUNTERS };

// As `sort_operands`, but for operands of rank 1, which need only a stride each.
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
  u32 tile_length;  // the longest segment of this list; the last list cuts longer ones into such tiles
} tile_list;

// A short segment's kind is the log2 of its team's size. Any other's is TEAM_SIZES plus the index of its
// list.
enum { SEGMENT_KINDS = TEAM_SIZES + MAX_TILE_LISTS };

// The segments of a block of short_segments, by kind. Its size is a multiple of 16, which aligns the arrays
// behind it.
typedef struct {
  u64 floor;  // of its offsets, if any descend
  u32 descends;
  u32 unused;
  u32 count[SEGMENT_KINDS];
  u32 claimed[MAX_TILE_LISTS];     // the first of the entries that the block took from each list
  u32 first_tile[BLOCK_SEGMENTS];  // the first entry of each member of the last list
  u8 member[SEGMENT_KINDS][BLOCK_SEGMENTS];
} segment_census;

typedef struct {
  segment_operands operands;
  tile_list lists[MAX_TILE_LISTS];
  offset_list offsets;
  u32 team_sizes;  // those in use
  u32 list_count;
} short_segments_arguments;

// Where the arrays of short_segments start in shared memory, after the census.
typedef struct {
  u32 values, keys, origins, segments, swapped, bytes;
} short_segments_layout;

// `swaps` says whether teams swap their items through shared memory.
COMMON_FUNCTION short_segments_layout lay_out_short_segments(u32 threads, u32 items, u32 key_bytes,
                                                             bool with_positions, u32 value_bytes,
                                                             bool swaps) {
  const u32 slots = padded_slot(threads * items);
  short_segments_layout at = {0, 0, 0, 0, 0, sizeof(segment_census)};
  at.values = next_array(&at.bytes, slots * value_bytes);
  at.keys = next_array(&at.bytes, slots * key_bytes);
  at.origins = next_array(&at.bytes, slots * 2);
  at.segments = next_array(&at.bytes, threads * 8);
  at.swapped = next_array(&at.bytes, swaps ? threads * items * item_bytes(key_bytes, with_positions) : 0);
  return at;
}

typedef struct {
  segment_operands operands;
  tile_list list;
  u32 list_index;
  u16 pass;           // segment_merge joins runs of 2^pass tiles
  u8 follows_tiles;   // whether the launch before this one is of segment_tiles too
  u8 precedes_tiles;  // and the one after it
} segment_tiles_arguments;

END_COMMON
