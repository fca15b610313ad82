// Reads the number of a table's rows, and writes to its outputs.

#include "kernels/base/per_lane.cl"
#include "kernels/base/widths.cl"
#include "kernels/table/runs.h"

FUNCTION u64 count_rows(row_count rows, __global const void* lengths) {
  return per_lane_length(rows.length, lengths, 0, rows.extent);
}

// Writes entry `at` of an output, unless that lies beyond the output's size.
FUNCTION void store_entry(flat_operand shape, __global void* entries, u64 at, u64 number) {
  if (at < shape.size) store_index(entries, (i64)at * shape.stride, number, shape.bytes);
}

// The block writes `value`, an expression in `i`, to entry `first + i` of an output for each i below `count`,
// as far as those fit.
#define WRITE_ENTRIES(type, shape, entries, first, count, value)                                           \
  if ((first) < (shape).size) {                                                                            \
    const u32 fitting = (u32)min((shape).size - (first), (u64)(count));                                    \
    const i64 step = block_threads() * (shape).stride;                                                     \
    __global type* entry =                                                                                 \
        (__global type*)(entries) + (i64)((u64)(first) + thread_index()) * (shape).stride;                 \
    for (u32 i = thread_index(); i < fitting; i += block_threads(), entry += step) *entry = (type)(value); \
  }

// The same for counts or indices.
#define WRITE_NUMBERS(shape, entries, first, count, value)  \
  if ((shape).bytes == 8) {                                 \
    WRITE_ENTRIES(u64, shape, entries, first, count, value) \
  } else {                                                  \
    WRITE_ENTRIES(u32, shape, entries, first, count, value) \
  }
