// One block lays out the string of order_by.h, in which each column gets the bits that its range needs, and
// sets up the first round.

#include "kernels/table/order_by/ranges.cl"
#include "kernels/table/order_by/rounds.cl"
#include "kernels/table/rows.cl"

typedef struct {
  __global const void* lengths;
  __global const column_range* ranges;
  __global row_string* string;
} fit_fields_buffers;

FUNCTION void run(const measured_table* a, fit_fields_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  // Place each column's field after the one before.
  u32 bits = 0;
  for (u32 c = 0; c < a->columns; ++c) {
    const column_range range = range_of_column(a, buffers.ranges, c, exchange);
    const column_field field = {range.low, bits + (a->with_nulls >> c & 1),
                                range.low < range.high ? 64 - (u32)clz(range.high - range.low) : 0};
    if (thread_index() == 0) buffers.string->fields[c] = field;
    bits = field.first_bit + field.bits;
    block_barrier();
  }

  // The first round takes all rows, as one run.
  if (thread_index() == 0) {
    buffers.string->bits = bits;
    buffers.string->rounds[0] = make_round((u32)count_rows(a->rows, buffers.lengths), 1, 0, bits);
  }
}
