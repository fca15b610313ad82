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

FUNCTION void store_payload(stripe mine, const u32* source, __local const void* values, span from, span to) {
  if (bytes_read(from) == bytes_written(to)) {
    WITH_WIDTH(bytes_written(to), FOR_EACH_AT(mine, element, to.payload, to.payload_stride,
                                              *at = ((__local const element*)values)[source[j]]));
  } else if (has_values(from)) {
    FOR_EACH_AT(mine, u64, to.payload, to.payload_stride, *at = ((__local const u32*)values)[source[j]]);
  } else if (bytes_written(to) == 8) {
    FOR_EACH_AT(mine, u64, to.payload, to.payload_stride, *at = source[j]);
  } else {
    FOR_EACH_AT(mine, u32, to.payload, to.payload_stride, *at = source[j]);
  }
}

// Starts copying a tile's values, and its keys if wanted, to shared memory.
FUNCTION void fetch_tile(__local key_bits* keys, __local void* values, u32 count, span from, bool with_keys) {
  for (u32 i = thread_index(); with_keys && i < count; i += block_threads())
    FETCH(keys + i, from.keys + i * from.key_stride);
  if (!has_values(from)) return;
  const stripe mine = stripe_of(count);
  WITH_WIDTH(bytes_read(from), FOR_EACH_AT(mine, const element, from.payload, from.payload_stride,
                                           FETCH((__local element*)values + index_of(mine, j), at)));
}

// Writes the keys of a sorted tile, and with STABLE its values or its items' positions. Values pass through
// shared memory, which coalesces their reads and lets `to` be `from`. So do the keys, if a word has lost
// bits. Shared memory: a key and a value for each item.
FUNCTION void store_tile(const key_order* order, bool lossy, __local void* shared, u32 count, span from,
                         span to) {
  const stripe mine = stripe_of(count);
  if (!STABLE && !holds(mine, 0)) return;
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
  if (STABLE) {
    block_barrier();
    fetch_tile(keys, values, count, from, to.keys && lossy);
  }
  if (to.keys && !lossy && holds(mine, 0)) {
    keys_of(order, words, ITEMS);
    FOR_EACH_AT(mine, key_bits, to.keys, to.key_stride, *at = (key_bits)words[j]);
  }
  if (!STABLE) return;
  wait_for_fetches();
  block_barrier_global();

  if (to.keys && lossy) FOR_EACH_AT(mine, key_bits, to.keys, to.key_stride, *at = keys[source[j]]);
  if (has_payload(to)) store_payload(mine, source, values, from, to);
}
