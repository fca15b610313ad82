// Finds the first zero and the first NaN among floats, or the first true among bools; see unique.h.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/block/stripes.cl"
#include "kernels/table/rows.cl"
#include "kernels/table/unique/shared_words.cl"
#include "kernels/warp/max.cl"

typedef struct {
  __global const key_bits* keys;
  __global const void* lengths;
  __global u32* first_ties;
} find_first_ties_buffers;

FUNCTION void run(const unique_operands* a, find_first_ties_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const u64 length = count_rows(a->rows, buffers.lengths);
  const u32 tile = block_threads() * ITEMS, shift = first_tie_shift(a->rows.extent);

  // Each thread finds the first of each among its own keys.
  u32 found[SHARED_WORDS] = {0, 0};
  for (u64 start = (u64)block_index() * tile; start < length; start += (u64)grid_blocks() * tile) {
    const u32 count = (u32)min(length - start, (u64)tile);
    word words[ITEMS];
    load_stripe(words, buffers.keys + (i64)start * a->key_stride, a->key_stride, count);
    words_of(&a->order, words, words, ITEMS);
    const stripe mine = stripe_of(count);
    UNROLL for (u32 i = 0; i < SHARED_WORDS; ++i) {
      u32 first = tile;
      UNROLL for (int j = ITEMS - 1; j >= 0; --j) {
        if (shared_word_number(&a->order, words[j]) == i) first = index_of(mine, j);
      }
      if (first < count) found[i] = max(found[i], ~(u32)((start + first) >> shift));
    }
  }

  // One thread of each warp reports.
  const u32 zero = warp_max(found[0], exchange), nan = warp_max(found[1], exchange);
  if (index_in_warp() == 0 && zero != 0) atomic_max(&buffers.first_ties[0], zero);
  if (index_in_warp() == 0 && nan != 0) atomic_max(&buffers.first_ties[1], nan);
}
