#pragma once

// Segments and masks run along axis 0 of an array. Each entry of that axis is a row, and the elements of a
// row are its columns. A block takes some rows of a group of neighbouring columns, and a thread stays in one
// column.

#include "kernels/base/layout.h"

BEGIN_COMMON

enum { ROWS_IN, ROWS_OUT };

typedef struct {
  layout shape;  // a column is a lane. The operands are ROWS_IN and ROWS_OUT
  u64 columns;
  u32 width;   // the columns of a group
  u32 groups;  // neighbouring blocks take neighbouring groups
  divisor by_width;
  divisor by_groups;
} column_split;

END_COMMON
