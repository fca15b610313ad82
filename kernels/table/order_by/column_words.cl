// Loads some rows of a column of KEY_BYTES keys, as words widened to 64 bits.

#pragma parameters KEY_BYTES

#include "kernels/order/key_order.cl"
#include "kernels/table/order_by/order_by.h"

FUNCTION void load_row_words(const table_column* column, __global const void* keys, const u32* rows,
                             u32 wanted, u64* wide) {
  word words[ROW_BATCH];
  UNROLL for (int j = 0; j < ROW_BATCH; ++j) {
    words[j] = wanted >> j & 1 ? ((__global const key_bits*)keys)[rows[j] * column->stride] : 0;
  }
  words_of(&column->order, words, words, ROW_BATCH);
  UNROLL for (int j = 0; j < ROW_BATCH; ++j) wide[j] = words[j];
}
