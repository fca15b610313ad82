#pragma once

// `rank_rows` gives every 32 rows a mark: a bit for each that the mask keeps and, above those, how many rows
// their tile keeps before them. A running sum adds up the tiles' counts. `move_rows` then knows the place of
// any row by itself, and reads only the rows that are kept.

#include "kernels/segments/columns.h"

BEGIN_COMMON

enum {
  MARKED_ROWS = 32,
  THREAD_MARKS = 4,  // of rank_rows
  MOVED_ROWS = 8,    // of a thread of move_rows
};

typedef struct {
  u64 rows;
  i64 stride;
} rank_rows_arguments;

typedef struct {
  column_split split;
  u64 capacity;    // the rows of the output
  u32 tiles;       // of rank_rows
  u32 tile_shift;  // the log2 of their length, which is at least that of a block's rows here
  u32 row_step;    // between the rows of a thread; a power of two
  u32 count_bytes;
} move_rows_arguments;

END_COMMON
