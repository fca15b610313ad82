// Reads the number of a table's rows, and writes to its outputs.

#include "kernels/base/per_lane.cl"
#include "kernels/base/widths.cl"
#include "kernels/table/runs.h"

FUNCTION u64 count_rows(row_count rows, __global const void* lengths) {
  return per_lane_length(rows.length, lengths, 0, rows.extent);
}

// An entry that does not fit is dropped.
FUNCTION void store_entry(flat_operand shape, __global void* entries, u64 at, u64 number) {
  if (at < shape.size) store_index(entries, (i64)at * shape.stride, number, shape.bytes);
}
