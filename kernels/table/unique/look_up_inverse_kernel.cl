// Writes the inverse from a tally that did not overflow, and so holds every key and its rank.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/block/stripes.cl"
#include "kernels/table/rows.cl"
#include "kernels/table/unique/tally.cl"

typedef struct {
  __global const key_bits* keys;
  __global const void* lengths;
  __global tally_header* tally;
  __global void* inverse_out;
} look_up_inverse_buffers;

FUNCTION u32 rank_in_tally(whole_tally all, u32 slot_bits, word tag) {
  u32 slot = home_slot(tag, slot_bits);
  while (all.tags[slot] != tag) slot = next_slot(tag, slot, slot_bits);
  return all.ranks[slot];
}

FUNCTION void run(const tally_arguments* arguments, look_up_inverse_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const unique_operands* a = &arguments->operands;
  const whole_tally all = tally_after(arguments, buffers.tally);
  const u32 length = buffers.tally->unsorted != 0 ? 0 : (u32)count_rows(a->rows, buffers.lengths);
  const u32 tile = block_threads() * ITEMS;
  for (u32 start = block_index() * tile; start < length; start += grid_blocks() * tile) {
    const u32 count = min(length - start, tile);
    word words[ITEMS];
    load_stripe(words, buffers.keys + start * a->key_stride, a->key_stride, count);
    words_of(&a->order, words, words, ITEMS);
    const stripe mine = stripe_of(count);
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      if (holds(mine, j)) {
        store_entry(a->inverse_out, buffers.inverse_out, start + index_of(mine, j),
                    rank_in_tally(all, arguments->slot_bits, flip_tag(words[j])));
      }
    }
  }
}
