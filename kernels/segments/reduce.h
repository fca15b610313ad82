#pragma once

// A segmented reduction merges the rows and the offsets into one path, in which offset i comes just before
// the row that it names. Equal tiles of that path are equal work, whatever the segments' lengths are.
//
// `split_path` finds each tile's *split*, the number of offsets before it. `reduce_tiles` reduces the pieces
// into which a tile's offsets cut its rows. A piece between two offsets is a whole segment. The piece before
// the first offset is the tile's head, and the piece after the last is its tail. `join_pieces` finishes the
// segments that start in one tile and end in another, from some tails and one head.

#include "kernels/base/offsets.h"
#include "kernels/block/range_tree.h"
#include "kernels/order/key_order.h"
#include "kernels/segments/columns.h"

BEGIN_COMMON

// A *summary* is the partial result of some rows. These are the ways to combine two, and under each the
// summary of no rows is 0.
enum {
  ADD_FLOATS,
  ADD_INTEGERS,
  GREATEST_WORD,  // the least or the greatest key, by the direction of the order
};

// Two further values of `element_kind`, after those of kernels/base/integer_kinds.h.
enum { HALF_ELEMENT = 3, BFLOAT16_ELEMENT };

enum { THREAD_ROWS = TREE_RUN };

typedef struct {
  offset_list list;
  u32 tiles;
  u32 tile_length;
} segment_path;

typedef struct {
  segment_path path;
  u32 searches;  // the blocks of find_descents
  u32 unused;
} split_path_arguments;

typedef struct {
  column_split split;
  segment_path path;
  key_order order;  // of the widened elements
  u8 element_bytes;
  u8 element_kind;
  u8 result_bytes;
  u8 is_mean;
  u32 row_step;  // between the rows of a thread
  // A block asks the cache for the tile that lies this far ahead. It is 0 unless a tile's rows are one range
  // of memory.
  u32 tiles_ahead;
  u32 early_tiles;  // The blocks of this many tiles prefetch before the path is split,
  u32 mean_rows;    // and guess that each tile has this many rows.
  u32 unused;
} segment_reduce_arguments;

// Where a block of reduce_tiles keeps the 16-bit bounds of its pieces, after its tree.
typedef struct {
  u32 bounds, bytes;
} reduce_tiles_layout;

COMMON_FUNCTION reduce_tiles_layout lay_out_reduce_tiles(u32 threads, u32 tile_length, u32 summary_bytes) {
  reduce_tiles_layout at = {0, tree_slots(threads * THREAD_ROWS) * summary_bytes};
  at.bounds = next_array(&at.bytes, 2 * (tile_length + 2));
  return at;
}

// The shared memory of join_pieces is a tree of this many leaves.
COMMON_FUNCTION u32 joined_leaves(u32 threads) {
  return 2 * threads > TREE_RUN * TREE_RUN ? 2 * threads : TREE_RUN * TREE_RUN;
}

END_COMMON
