#pragma once

// Writes a sorted tile out. Parameters: KEY_BYTES, STABLE, ITEMS.

#include "items.cl"
#include "spans.cl"
#include "stripes.cl"

// Without STABLE: the words, or the keys that they stand for.
FUNCTION void store_words(const key_order* order, bool as_keys, __local const item* tile, u32 count,
                          span to) {
  const stripe mine = stripe_of(count);
  if (!holds(mine, 0)) return;
  word words[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) words[j] = item_word(tile[index_of(mine, j)]);
  if (as_keys) keys_of(order, words, ITEMS);
  FOR_EACH_AT(mine, key_bits, to.keys, to.key_stride, *at = (key_bits)words[j]);
}

// Afterwards shared memory holds the tile's keys, if wanted, and after them its values, as they lie in
// `from`.
FUNCTION void stage_tile(__local key_bits* keys, __local void* values, u32 count, span from, bool with_keys) {
  const stripe mine = stripe_of(count);
  if (with_keys)
    FOR_EACH_AT(mine, const key_bits, from.keys, from.key_stride, FETCH(keys + index_of(mine, j), at));
  if (!from.payload) return;
  WITH_WIDTH(from.payload_bytes, FOR_EACH_AT(mine, const element, from.payload, from.payload_stride,
                                             FETCH((__local element*)values + index_of(mine, j), at)));
}

FUNCTION void store_payload(stripe mine, const u32* source, __local const void* values, span from, span to) {
  if (from.payload_bytes == to.payload_bytes) {
    WITH_WIDTH(to.payload_bytes, FOR_EACH_AT(mine, element, to.payload, to.payload_stride,
                                             *at = ((__local const element*)values)[source[j]]));
  } else if (from.payload) {
    FOR_EACH_AT(mine, u64, to.payload, to.payload_stride, *at = ((__local const u32*)values)[source[j]]);
  } else if (to.payload_bytes == 8) {
    FOR_EACH_AT(mine, u64, to.payload, to.payload_stride, *at = source[j]);
  } else {
    FOR_EACH_AT(mine, u32, to.payload, to.payload_stride, *at = source[j]);
  }
}

// With STABLE: the tile's keys and values in the items' order, or the items' positions. Keys are read again,
// as a word may have lost bits. Passing through shared memory coalesces those reads and lets `to` be `from`.
// Shared memory: a key and a value for each item.
FUNCTION void store_permuted(__local void* shared, u32 count, span from, span to) {
  __local const item* tile = (__local const item*)shared;
  const stripe mine = stripe_of(count);
  u32 source[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) source[j] =
      holds(mine, 0) ? item_position(tile[index_of(mine, j)]) : 0;
  block_barrier_global();

  __local key_bits* keys = (__local key_bits*)shared;
  __local void* values = keys + block_threads() * ITEMS;
  stage_tile(keys, values, count, from, to.keys != 0);
  wait_for_fetches();
  block_barrier_global();

  if (to.keys) FOR_EACH_AT(mine, key_bits, to.keys, to.key_stride, *at = keys[source[j]]);
  if (to.payload) store_payload(mine, source, values, from, to);
}
