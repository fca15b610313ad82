// Lists the rows of a tile that tie with a neighbour after a round's sort, and sets up the next round; see
// order_by.h.

#pragma parameters ITEMS

#include "kernels/table/order_by/rounds.cl"

#pragma instantiate "kernels/table/run_heads.cl" with KEY_BYTES = 8
#pragma instantiate "kernels/block/scan.cl" as u32 with NUMBER = u32
#pragma instantiate "kernels/block/chain.cl" as u64 with NUMBER = u64

typedef struct {
  __global row_string* string;
  __global const u64* packed;
  __global const void* sorted_rows;
  __global const u32* slots;  // null after the first round, where each row lies in its slot
  __global u64* links;
  __global tied_row* tied;
} list_ties_buffers;

FUNCTION void run(const list_ties_arguments* a, list_ties_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const run_tile_layout at = lay_out_run_tile(block_threads(), sizeof(u64), 0);
  __local u64* keys = (__local u64*)shared;
  __local u32* total = (__local u32*)(shared + at.total);

  // Load a tile. Once the string's bits are used up, ties stay as they are.
  const u32 end_bit = buffers.string->rounds[a->round % 2].end_bit, bits = buffers.string->bits;
  const u32 length = end_bit == bits ? 0 : (u32)buffers.string->rounds[a->round % 2].rows;
  if (block_index() * run_tile_length() >= max(length, 1u)) return;
  prefetch_run_tile(buffers.packed, 1, length, a->tiles_ahead);
  const u32 index = take_tile(a->chain, buffers.links, exchange);
  const run_tile tile = run_tile_at(index, length);
  fetch_run_tile(keys, buffers.packed, 1, tile);

  // Find the ties. One scan counts them in its lower 16 bits, and their runs in the upper.
  const key_order as_words = {0, ~(u64)0, ~(u64)0, 0, ORDER_INTEGERS, 0};
  const u32 heads = find_heads(&as_words, keys, tile);
  const u32 mine = ~(heads & heads >> 1) & own_keys(tile);
  u32 next = block_exclusive_sum_u32(popcount(mine & heads) << 16 | popcount(mine), exchange);

  // List them in the shared memory that held the keys. An entry has the position in the tile in its lower 16
  // bits, and the number of runs so far in the upper.
  __local u32* listed = (__local u32*)shared;
  if (mine != 0) {
    UNROLL for (u32 j = 0; j < ITEMS; ++j) {
      if (mine >> j & 1) {
        next += (heads >> j & 1) << 16;
        listed[next & 0xFFFF] = (next & 0xFFFF0000u) | (thread_index() * ITEMS + j);
        ++next;
      }
    }
  }
  if (thread_index() + 1 == block_threads()) *total = next;
  block_barrier();

  // Get the numbers of ties and runs in earlier tiles from the chain, and write the list.
  const u32 ties = *total & 0xFFFF, runs = *total >> 16;
  const u64 before = sum_before_tile_u64(a->chain, buffers.links, index, upsample(runs, ties), exchange);
  if (a->chain.stage == CHAIN_TOTALS) return;
  const u32 ties_before = (u32)before, runs_before = (u32)(before >> 32);
  if (thread_index() == 0 && tile.is_last)
    buffers.string->rounds[(a->round + 1) % 2] =
        make_round(ties_before + ties, runs_before + runs, end_bit, bits);
  for (u32 i = thread_index(); i < ties; i += block_threads()) {
    const u32 position = (u32)tile.start + (listed[i] & 0xFFFF);
    tied_row found;
    found.row = (u32)load_index(buffers.sorted_rows, position * a->sorted_rows.stride, a->sorted_rows.bytes);
    found.slot = buffers.slots ? buffers.slots[position] : position;
    found.run = runs_before + (listed[i] >> 16) - 1;
    buffers.tied[ties_before + i] = found;
  }
}
