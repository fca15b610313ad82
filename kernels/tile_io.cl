#pragma once

// Reads a tile for `sort_tile`, and writes it out sorted. Parameters: KEY_BYTES, STABLE, ITEMS.

#include "block.cl"
#include "items.cl"
#include "spans.cl"
#include "stripes.cl"

// Returns whether a word may have lost bits of its key. With STABLE it is a barrier.
FUNCTION bool load_tile(const key_order* order, bool reads_words, word* words, span from, u32 count,
                        __local u32* spare) {
  load_stripe(words, from.keys, from.key_stride, count);
  if (STABLE) prefetch_payload(from, count);
  const bool lossy = STABLE && block_any(any_loses_bits(order, words, ITEMS), spare);
  if (!reads_words) words_of(order, words, words, ITEMS);
  return lossy;
}

// The keys that the words stand for.
FUNCTION void store_keys(const key_order* order, __local const item* tile, u32 count, span to) {
  const stripe mine = stripe_of(count);
  if (!holds(mine, 0)) return;
  word words[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) words[j] = item_word(tile[index_of(mine, j)]);
  keys_of(order, words, ITEMS);
  FOR_EACH_AT(mine, key_bits, to.keys, to.key_stride, *at = (key_bits)words[j]);
}

// Copies a strided tile of `type` to shared memory. The copies are asynchronous, so the loop need not be
// unrolled.
#define FETCH_TILE(type, staged, tile, stride, count)                                \
  for (u32 i = thread_index(); i < (count); i += block_threads()) {                  \
    FETCH((__local type*)(staged) + i, (__global const type*)(tile) + i * (stride)); \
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

// With STABLE: the tile's keys and values in the items' order, or the items' positions. Values, and keys if a
// word has lost bits, pass through shared memory, which coalesces their reads and lets `to` be `from`. Shared
// memory: a key and a value for each item.
FUNCTION void store_permuted(const key_order* order, bool lossy, __local void* shared, u32 count, span from,
                             span to) {
  __local const item* tile = (__local const item*)shared;
  if (to.keys && !lossy) store_keys(order, tile, count, to);
  const stripe mine = stripe_of(count);
  u32 source[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) source[j] = item_position(tile[index_of(mine, j)]);
  block_barrier();

  __local key_bits* keys = (__local key_bits*)shared;
  __local void* values = keys + block_threads() * ITEMS;
  if (to.keys && lossy) FETCH_TILE(key_bits, keys, from.keys, from.key_stride, count);
  if (from.payload) {
    WITH_WIDTH(from.payload_bytes, FETCH_TILE(element, values, from.payload, from.payload_stride, count));
  }
  wait_for_fetches();
  block_barrier_global();

  if (to.keys && lossy) FOR_EACH_AT(mine, key_bits, to.keys, to.key_stride, *at = keys[source[j]]);
  if (to.payload) store_payload(mine, source, values, from, to);
}

FUNCTION void store_tile(const key_order* order, bool lossy, __local void* shared, u32 count, span from,
                         span to) {
  if (STABLE) {
    store_permuted(order, lossy, shared, count, from, to);
  } else {
    store_keys(order, (__local const item*)shared, count, to);
  }
}
