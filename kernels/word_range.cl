#pragma once

// The least and the greatest word of a block.

#include "key_order.cl"
#include "warp.cl"

typedef struct {
  word low;
  word high;
} word_range;

FUNCTION word warp_max_word(word value, __local u32* spare) {
  if (sizeof(word) == 4) return warp_max((u32)value, spare);
  const u32 mine = (u32)((u64)value >> 32);
  const u32 top = warp_max(mine, spare);
  return (word)upsample(top, warp_max(mine == top ? (u32)value : 0, spare));
}

FUNCTION void put_warp_word(__local u32* row, word value) {
  row[warp_index()] = (u32)value;
  if (sizeof(word) == 8) row[WARP + warp_index()] = (u32)((u64)value >> 32);
}

// Thread i of a warp gets warp i's word, or 0.
FUNCTION word get_warp_word(__local const u32* row) {
  if (index_in_warp() >= block_threads() / WARP) return 0;
  return (word)upsample(sizeof(word) == 8 ? row[WARP + index_in_warp()] : 0, row[index_in_warp()]);
}

// The union of all threads' ranges. It is a barrier, and needs one since `spare` was last read.
FUNCTION word_range block_range(word_range mine, __local u32* spare) {
  const word inverted_low = warp_max_word(~mine.low, spare);
  const word high = warp_max_word(mine.high, spare);
  if (index_in_warp() == 0) {
    put_warp_word(spare, inverted_low);
    put_warp_word(spare + 2 * WARP, high);
  }
  block_barrier();
  word_range all;
  all.low = ~warp_max_word(get_warp_word(spare), spare);
  all.high = warp_max_word(get_warp_word(spare + 2 * WARP), spare);
  return all;
}
