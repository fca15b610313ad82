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

  // Each thread finds the range of its own rows: first those in the whole tiles of a plain column, and then
  // the others.
  const u32 first = block_index() % a->parts * tile, step = a->parts * tile;
  const u32 plain = column->stride == 1 && !column->has_nulls && !buffers.list ? count / tile * tile : 0;
  __global const void* keys = OF_COLUMN(buffers, keys, c);
  const column_range of_plain =
      column->key_bytes == 4   ? range_of_tiles_of_4(&column->order, keys, first, step, plain)
      : column->key_bytes == 8 ? range_of_tiles_of_8(&column->order, keys, first, step, plain)
      : column->key_bytes == 2 ? range_of_tiles_of_2(&column->order, keys, first, step, plain)
                               : range_of_tiles_of_1(&column->order, keys, first, step, plain);
  word_range range = {of_plain.low, of_plain.high};
  for (u32 start = plain + first; start < count; start += step) {
    u32 rows[ROW_BATCH];
    u64 words[ROW_BATCH];
    const u32 existing = find_batch(buffers.list, start, count, rows);
    load_column(column, keys, rows, existing, words);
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
