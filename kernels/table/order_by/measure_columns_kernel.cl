// Finds the range of the words in a block's share of one column, leaving out the nulls.

#include "kernels/table/order_by/columns.cl"

#pragma instantiate "kernels/block/word_range.cl" with KEY_BYTES = 8

typedef struct {
  __global const void* keys_0;
  __global const void* keys_1;
  __global const void* keys_2;
  __global const u8* valid_0;
  __global const u8* valid_1;
  __global const u8* valid_2;
  __global const void* lengths;
  __global const u32* list;
  __global column_range* ranges;
} measure_columns_buffers;

FUNCTION void run(const measure_columns_arguments* a, measure_columns_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const u32 c = block_index() / a->parts, tile = block_threads() * ROW_BATCH;
  const table_column* column = &a->batch.columns[c];
  const u32 count = (u32)count_rows(a->batch.rows, buffers.lengths);

  // Each thread finds the range of its own rows.
  word_range range = {~(u64)0, 0};
  for (u32 start = block_index() % a->parts * tile; start < count; start += a->parts * tile) {
    u32 rows[ROW_BATCH];
    u64 words[ROW_BATCH];
    const u32 existing = find_batch(buffers.list, start, count, rows);
    load_column(column, OF_COLUMN(buffers, keys, c), rows, existing, words);
    const u32 valid = load_validity(column, OF_COLUMN(buffers, valid, c), rows, existing);
    UNROLL for (int j = 0; j < ROW_BATCH; ++j) {
      if (valid >> j & 1) range.low = min(range.low, words[j]), range.high = max(range.high, words[j]);
    }
  }

  // Write the block's range, which `fit_fields` joins with the others.
  range = block_range(range, exchange);
  const column_range found = {range.low, range.high};
  if (thread_index() == 0) buffers.ranges[a->batch.first * a->parts + block_index()] = found;
}
