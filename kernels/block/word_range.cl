// The least and the greatest of the words (see order/key_order.cl) that the threads of a block hold.

#pragma parameters KEY_BYTES

#include "kernels/order/key_order.cl"
#include "kernels/warp/max.cl"

#pragma instantiate "kernels/base/number_words.cl" as word with NUMBER = word

typedef struct {
  word low;
  word high;
} word_range;

FUNCTION word warp_max_word(word value, __local u32* exchange) {
  return sizeof(word) == 4 ? warp_max((u32)value, exchange) : (word)warp_max_u64(value, exchange);
}

// The greatest of the words that the warps have put in a row.
FUNCTION word max_of_warps(__local const u32* row, __local u32* exchange) {
  const bool has_warp = index_in_warp() < block_threads() / WARP;
  return warp_max_word(has_warp ? get_number_word(row + index_in_warp(), WARP) : 0, exchange);
}

// The union of all threads' ranges. It is a barrier, and there must have been another since `exchange` was
// last read.
FUNCTION word_range block_range(word_range mine, __local u32* exchange) {
  const word inverted_low = warp_max_word(~mine.low, exchange);
  const word high = warp_max_word(mine.high, exchange);
  if (index_in_warp() == 0) {
    put_number_word(exchange + warp_index(), WARP, inverted_low);
    put_number_word(exchange + 2 * WARP + warp_index(), WARP, high);
  }
  block_barrier();
  word_range all;
  all.low = ~max_of_warps(exchange, exchange);
  all.high = max_of_warps(exchange + 2 * WARP, exchange);
  return all;
}
