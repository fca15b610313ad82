// Reads rows of a column of KEY_BYTES keys, as words widened to 64 bits.

#pragma parameters KEY_BYTES

#include "kernels/base/hints.cl"
#include "kernels/order/key_order.cl"
#include "kernels/table/order_by/order_by.h"
#include "kernels/warp/warp.cl"

FUNCTION void load_row_words(const table_column* column, __global const void* keys, const u32* rows,
                             u32 wanted, u64* wide) {
  word words[ROW_BATCH];
  UNROLL for (int j = 0; j < ROW_BATCH; ++j) {
    words[j] = wanted >> j & 1 ? ((__global const key_bits*)keys)[rows[j] * column->stride] : 0;
  }
  words_of(&column->order, words, words, ROW_BATCH);
  UNROLL for (int j = 0; j < ROW_BATCH; ++j) wide[j] = words[j];
}

// The range of this thread's words in the tiles that lie `step` rows apart, from `start` up to `end`, all of
// which are whole. It is for a dense column without nulls, and takes a third of the general way's
// instructions.
FUNCTION column_range range_of_tiles(const key_order* order, __global const void* keys, u32 start, u32 step,
                                     u32 end) {
  word low = ~(word)0, high = 0;
  ROLLED for (; start < end; start += step) {
    __global const key_bits* own =
        (__global const key_bits*)keys + start + warp_index() * WARP * ROW_BATCH + index_in_warp();
    word words[ROW_BATCH];
    UNROLL for (int j = 0; j < ROW_BATCH; ++j) words[j] = own[j * WARP];
    if (start + step < end)
      prefetch_line((__global const u8*)(own + step + index_in_warp() * (ROW_BATCH - 1)));
    words_of(order, words, words, ROW_BATCH);
    UNROLL for (int j = 0; j < ROW_BATCH; ++j) low = min(low, words[j]), high = max(high, words[j]);
  }
  const column_range found = {low <= high ? low : ~(u64)0, high};
  return found;
}
