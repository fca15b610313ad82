// Finds the *heads* in a tile of keys: the keys that start a run of equal ones. ITEMS is RUN_ITEMS, for which
// runs.h lays out the memory.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/block/stripes.cl"
#include "kernels/order/records.cl"
#include "kernels/table/rows.cl"

FUNCTION u32 run_tile_length() { return block_threads() * ITEMS; }

// Even a length of 0 has one tile, so that a block exists to write the count of 0.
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

// In a chain a block waits for all earlier tiles, and so for the slowest of their loads. Each block therefore
// prefetches a later tile, if the keys are dense: loads from the cache all take about the same time.
FUNCTION void prefetch_run_tile(__global const key_bits* all, i64 stride, u64 length, u32 tiles_ahead) {
  const u64 start = (u64)(block_index() + tiles_ahead) * run_tile_length();
  const records later = {0, (__global u8*)(all + start), 0, stride, KEY_BYTES};
  if (start + run_tile_length() <= length) prefetch_payload(later, run_tile_length());
}

// Puts key i of the tile in `keys[i + 1]`, between the keys on either side. It is a barrier.
FUNCTION void fetch_run_tile(__local key_bits* keys, __global const key_bits* all, i64 stride,
                             run_tile tile) {
  const stripe mine = stripe_of(tile.count);
  __local key_bits* own = keys + 1 + mine.first;
  FOR_EACH_AT(mine, const key_bits, all + (i64)tile.start * stride, stride, FETCH(own + j * WARP, at));
  if (thread_index() == 0 && tile.start != 0) FETCH(keys, all + (i64)(tile.start - 1) * stride);
  if (thread_index() == 1 && !tile.is_last)
    FETCH(keys + 1 + tile.count, all + (i64)(tile.start + tile.count) * stride);
  wait_for_fetches();
  block_barrier();
}

// A bit for each of this thread's keys that lies in the tile.
FUNCTION u32 own_keys(run_tile tile) {
  const u32 first = min(thread_index() * ITEMS, tile.count);
  return (1u << min(tile.count - first, (u32)ITEMS)) - 1;
}

// A bit for each of this thread's keys that is a head, and one more for the key after them. The end of all
// keys counts as a head. Bits beyond that mean nothing.
FUNCTION u32 find_heads(const key_order* order, __local const key_bits* keys, run_tile tile) {
  const u32 first = thread_index() * ITEMS;
  word words[ITEMS + 2];
  UNROLL for (int j = 0; j < ITEMS + 2; ++j) words[j] = keys[first + j];
  words_of(order, words, words, ITEMS + 2);
  u32 heads = tile.start + first == 0;
  UNROLL for (int j = 0; j <= ITEMS; ++j) heads |= words[j] != words[j + 1] ? 1u << j : 0;
  return tile.is_last && tile.count - first <= ITEMS ? heads | 1u << (tile.count - first) : heads;
}
