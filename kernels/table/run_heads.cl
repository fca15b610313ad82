// Finds where runs start in a tile of keys.

#pragma parameters KEY_BYTES

#include "kernels/order/key_order.cl"
#include "kernels/table/rows.cl"

FUNCTION u32 run_tile_length() { return block_threads() * RUN_ITEMS; }

// No keys still make a tile, whose block reports that.
FUNCTION u32 run_tiles_of(u64 length) {
  return length == 0 ? 1 : (u32)((length - 1) / run_tile_length()) + 1;
}

typedef struct {
  u64 start;
  u32 count;
  u32 is_last;
} run_tile;

FUNCTION run_tile run_tile_at(u32 index, u64 length) {
  run_tile tile;
  tile.start = (u64)index * run_tile_length();
  tile.count = (u32)min(length - tile.start, (u64)run_tile_length());
  tile.is_last = tile.start + tile.count == length;
  return tile;
}

// Puts key i of the tile in `keys[i + 1]`, between the keys on either side. It is a barrier.
FUNCTION void fetch_run_tile(__local key_bits* keys, __global const key_bits* all, i64 stride,
                             run_tile tile) {
  const i64 step = block_threads() * stride;
  i64 at = (i64)(tile.start + thread_index()) * stride;
  UNROLL for (u32 j = 0; j < RUN_ITEMS; ++j, at += step) {
    const u32 i = j * block_threads() + thread_index();
    if (i < tile.count) FETCH(keys + 1 + i, all + at);
  }
  if (thread_index() == 0 && tile.start != 0) FETCH(keys, all + (i64)(tile.start - 1) * stride);
  if (thread_index() == 1 && !tile.is_last)
    FETCH(keys + 1 + tile.count, all + (i64)(tile.start + tile.count) * stride);
  wait_for_fetches();
  block_barrier();
}

// A bit for each of this thread's keys that lies in the tile.
FUNCTION u32 own_keys(run_tile tile) {
  const u32 first = min(thread_index() * RUN_ITEMS, tile.count);
  return (1u << min(tile.count - first, (u32)RUN_ITEMS)) - 1;
}

// A bit for each of this thread's keys that is a head, and one more for the key after them. The end of all
// keys counts as a head. Bits beyond that mean nothing.
FUNCTION u32 find_heads(const key_order* order, __local const key_bits* keys, run_tile tile) {
  const u32 first = thread_index() * RUN_ITEMS;
  word words[RUN_ITEMS + 2];
  UNROLL for (int j = 0; j < RUN_ITEMS + 2; ++j) words[j] = keys[first + j];
  words_of(order, words, words, RUN_ITEMS + 2);
  u32 heads = tile.start + first == 0;
  UNROLL for (int j = 0; j <= RUN_ITEMS; ++j) heads |= words[j] != words[j + 1] ? 1u << j : 0;
  return tile.is_last && tile.count - first <= RUN_ITEMS ? heads | 1u << (tile.count - first) : heads;
}
