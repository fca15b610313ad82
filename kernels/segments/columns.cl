// Finds a thread's column; see columns.h.

#include "kernels/base/layout.cl"
#include "kernels/segments/columns.h"

typedef struct {
  u32 tile;       // which rows the block takes
  u32 first_row;  // among those
  u32 in_group;   // the column's place in its group
  u64 column;
  bool exists;    // the last group may be narrower than the others
  offsets start;  // of the column
} thread_column;

FUNCTION thread_column column_of_thread(const column_split* split) {
  thread_column mine;
  mine.tile = quotient(block_index(), split->by_groups);
  mine.first_row = quotient(thread_index(), split->by_width);
  mine.in_group = thread_index() - mine.first_row * split->width;
  mine.column = (u64)(block_index() - mine.tile * split->groups) * split->width + mine.in_group;
  mine.exists = mine.column < split->columns;
  mine.start = locate_lane(&split->shape, mine.exists ? mine.column : 0);
  return mine;
}

FUNCTION i64 row_stride(const column_split* split, const int operand) {
  return split->shape.axis[0].stride[operand];
}
