// Joins the ranges that the blocks of `measure_columns` found.

#include "kernels/table/order_by/order_by.h"

#pragma instantiate "kernels/block/word_range.cl" with KEY_BYTES = 8

// The range of column c. It is a barrier, and there must have been another since `exchange` was last read.
FUNCTION column_range range_of_column(const measured_table* table, __global const column_range* ranges, u32 c,
                                      __local u32* exchange) {
  word_range range = {~(u64)0, 0};
  for (u32 i = thread_index(); i < table->parts; i += block_threads()) {
    const column_range part = ranges[c * table->parts + i];
    range.low = min(range.low, part.low);
    range.high = max(range.high, part.high);
  }
  range = block_range(range, exchange);
  const column_range whole = {range.low, range.high};
  return whole;
}
