#pragma once

// `compact` takes three steps. `rank_rows` writes a 64-bit *mark* for every 32 rows: its low half has a bit
// for each row that the mask keeps, and its high half counts the rows that their tile keeps before them. A
// running sum adds up the tiles' counts. A thread of `move_rows` can then find the place of any row without
// the others' help, and reads only the rows that are kept.

#include "kernels/segments/columns.h"

BEGIN_COMMON

enum {
  MARKED_ROWS = 32,
  THREAD_MARKS = 4,  // the marks of a thread of rank_rows
  MOVED_ROWS = 8,    // the rows of a thread of move_rows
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
