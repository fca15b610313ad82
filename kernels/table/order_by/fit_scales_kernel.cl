// One block finds each column's scale from its range, and whether the rows fit numbered keys; see order_by.h.

#include "kernels/table/order_by/ranges.cl"
#include "kernels/table/rows.cl"

typedef struct {
  __global const void* lengths;
  __global const column_range* ranges;
  __global row_scales* scales;
} fit_scales_buffers;

FUNCTION void run(const fit_scales_arguments* a, fit_scales_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  // A column's step is the number of keys that the later columns and the row's number can make.
  const u64 room = (u64)1 << (64 - a->row_bits);
  u64 choices = 1;
  bool fits = a->follows_sample == 0 || buffers.scales->fitting != 0;
  for (u32 c = a->table.columns; c-- != 0;) {
    const column_range range = range_of_column(&a->table, buffers.ranges, c, exchange);
    const u64 values = range.low > range.high ? 1 : min(range.high - range.low, room) + 1;
    const u64 own = values + (a->table.with_nulls >> c & 1);
    const column_scale scale = {range.low, own, choices << a->row_bits};
    if (thread_index() == 0) buffers.scales->columns[c] = scale;
    fits = fits && mul_hi(choices, own) == 0 && choices * own <= room;
    choices *= own;
    block_barrier_global();
  }

  if (thread_index() == 0) {
    const i32 rows = (i32)count_rows(a->table.rows, buffers.lengths);
    buffers.scales->fitting = fits ? rows : 0;
    buffers.scales->too_wide = fits ? 0 : rows;
  }
}
