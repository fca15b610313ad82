// Reads a tile for `sort_tile`, and writes it out sorted.

#pragma parameters KEY_BYTES WITH_POSITIONS AS_DOUBLE ITEMS

#include "kernels/block/tile_values.cl"
#include "kernels/block/vote.cl"
#include "kernels/order/items.cl"

// Fills `words` from keys, or from memory that holds words already if `reads_words`. Returns whether the tile
// is lossy: some key, such as -0 or a NaN, may not be rebuilt from its word. If WITH_POSITIONS, it is a
// barrier.
FUNCTION bool load_tile(const key_order* order, bool reads_words, word* words, records from, u32 count,
                        __local u32* exchange) {
  load_stripe(words, from.keys, from.key_stride, count);
  if (WITH_POSITIONS) prefetch_payload(from, count);
  const bool lossy = WITH_POSITIONS && block_any(any_loses_bits(order, words, ITEMS), exchange);
  if (!reads_words) words_of(order, words, words, ITEMS);
  return lossy;
}

// Starts copying a tile's values, and its keys if wanted, to shared memory.
FUNCTION void fetch_tile(__local key_bits* keys, __local void* values, u32 count, records from,
                         bool with_keys) {
  for (u32 i = thread_index(); with_keys && i < count; i += block_threads())
    FETCH(keys + i, from.keys + i * from.key_stride);
  fetch_values(values, count, from);
}

// Writes the keys of a sorted tile, and if WITH_POSITIONS its values or its items' positions. Values pass
// through shared memory, which coalesces their reads and lets `to` be `from`. So do the keys if the tile is
// `lossy`. Shared memory: a key and a value for each item.
FUNCTION void store_tile(const key_order* order, bool lossy, __local void* shared, u32 count, records from,
                         records to) {
  const stripe mine = stripe_of(count);
  if (!WITH_POSITIONS && !holds(mine, 0)) return;
  word words[ITEMS];
  u32 source[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    const item sorted = read_item((__local const item*)shared + index_of(mine, j));
    words[j] = item_word(sorted);
    source[j] = item_position(sorted);
  }

  // The values are on their way while the keys leave.
  __local key_bits* keys = (__local key_bits*)shared;
  __local void* values = keys + block_threads() * ITEMS;
  if (WITH_POSITIONS) {
    block_barrier();
    fetch_tile(keys, values, count, from, to.keys && lossy);
  }
  if (to.keys && !lossy && holds(mine, 0)) {
    keys_of(order, words, ITEMS);
    FOR_EACH_AT(mine, key_bits, to.keys, to.key_stride, *at = (key_bits)words[j]);
  }
  if (!WITH_POSITIONS) return;
  wait_for_fetches();
  block_barrier_global();

  if (to.keys && lossy) FOR_EACH_AT(mine, key_bits, to.keys, to.key_stride, *at = keys[source[j]]);
  if (has_payload(to)) store_payload(mine, source, values, from, to);
}
