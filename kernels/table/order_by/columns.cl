// Reads a batch of rows from a column of any type. A mask has a bit for each row of the batch.

#include "kernels/table/order_by/order_by.h"
#include "kernels/table/rows.cl"

#pragma instantiate "kernels/table/order_by/column_words.cl" as of_1 with KEY_BYTES = 1
#pragma instantiate "kernels/table/order_by/column_words.cl" as of_2 with KEY_BYTES = 2
#pragma instantiate "kernels/table/order_by/column_words.cl" as of_4 with KEY_BYTES = 4
#pragma instantiate "kernels/table/order_by/column_words.cl" as of_8 with KEY_BYTES = 8

// The buffer `name`_0, `name`_1 or `name`_2, for column c of a launch.
#define OF_COLUMN(buffers, name, c) \
  ((c) == 0 ? buffers.name##_0 : (c) == 1 ? buffers.name##_1 : buffers.name##_2)

// Only the wanted rows are read. The words of the others mean nothing.
FUNCTION void load_column(const table_column* column, __global const void* keys, const u32* rows, u32 wanted,
                          u64* words) {
  if (column->key_bytes == 4) {
    load_row_words_of_4(column, keys, rows, wanted, words);
  } else if (column->key_bytes == 8) {
    load_row_words_of_8(column, keys, rows, wanted, words);
  } else if (column->key_bytes == 2) {
    load_row_words_of_2(column, keys, rows, wanted, words);
  } else {
    load_row_words_of_1(column, keys, rows, wanted, words);
  }
}

// Starts the tile at `start` of a dense column on its way into the cache.
FUNCTION void prefetch_rows(const table_column* column, __global const void* keys, u32 start, u32 count) {
  const u32 row = start + thread_index() * ROW_BATCH;
  if (column->stride == 1 && row < count)
    prefetch_line((__global const u8*)keys + (u64)row * column->key_bytes);
}

// Those of the wanted rows that are not null.
FUNCTION u32 load_validity(const table_column* column, __global const u8* valid, const u32* rows,
                           u32 wanted) {
  if (!column->has_nulls) return wanted;
  u8 bytes[ROW_BATCH];
  UNROLL for (int j = 0; j < ROW_BATCH; ++j) bytes[j] =
      wanted >> j & 1 ? valid[rows[j] * column->valid_stride] : 0;
  u32 found = 0;
  UNROLL for (int j = 0; j < ROW_BATCH; ++j) found |= bytes[j] != 0 ? 1u << j : 0;
  return found;
}

// A thread's j-th entry of the tile that starts at `start`.
FUNCTION u32 batch_entry(u32 start, int j) { return start + (u32)j * block_threads() + thread_index(); }

// Finds a thread's rows among the first `count` of a list, or of the table if the list is null, and returns
// which of them exist.
FUNCTION u32 find_batch(__global const u32* list, u32 start, u32 count, u32* rows) {
  u32 existing = 0;
  UNROLL for (int j = 0; j < ROW_BATCH; ++j) {
    rows[j] = batch_entry(start, j);
    if (rows[j] < count) existing |= 1u << j;
  }
  if (list) {
    UNROLL for (int j = 0; j < ROW_BATCH; ++j) rows[j] = existing >> j & 1 ? list[rows[j]] : 0;
  }
  return existing;
}
