// Makes the numbered key of each row; see order_by.h. The launch with the table's first columns starts the
// keys, and any others add their columns.

#include "kernels/table/order_by/columns.cl"

typedef struct {
  __global const void* keys_0;
  __global const void* keys_1;
  __global const void* keys_2;
  __global const u8* valid_0;
  __global const u8* valid_1;
  __global const u8* valid_2;
  __global const void* lengths;
  __global const row_scales* scales;
  __global u64* numbered;
} number_rows_buffers;

FUNCTION void run(const column_batch* a, number_rows_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const u32 count = (u32)count_rows(a->rows, buffers.lengths), tile = block_threads() * ROW_BATCH;
  for (u32 start = block_index() * tile; start < count; start += grid_blocks() * tile) {
    u32 rows[ROW_BATCH];
    u64 keys[ROW_BATCH];
    const u32 existing = find_batch(0, start, count, rows);
    UNROLL for (int j = 0; j < ROW_BATCH; ++j) {
      keys[j] = a->first != 0 && (existing >> j & 1) ? buffers.numbered[rows[j]] : rows[j];
    }

    // A null takes the first or the last of its column's choices.
    ROLLED for (u32 c = 0; c < a->count; ++c) {
      const table_column* column = &a->columns[c];
      const column_scale scale = buffers.scales->columns[a->first + c];
      const u64 nulls_before = column->has_nulls & column->nulls_first;
      const u64 low = scale.low - nulls_before, of_null = nulls_before != 0 ? 0 : scale.choices - 1;
      u64 words[ROW_BATCH];
      prefetch_rows(column, OF_COLUMN(buffers, keys, c), start + grid_blocks() * tile, count);
      load_column(column, OF_COLUMN(buffers, keys, c), rows, existing, words);
      const u32 valid = load_validity(column, OF_COLUMN(buffers, valid, c), rows, existing);
      UNROLL for (int j = 0; j < ROW_BATCH; ++j) keys[j] +=
          (valid >> j & 1 ? words[j] - low : of_null) * scale.step;
    }
    UNROLL for (int j = 0; j < ROW_BATCH; ++j) {
      if (existing >> j & 1) buffers.numbered[rows[j]] = keys[j];
    }
  }
}
