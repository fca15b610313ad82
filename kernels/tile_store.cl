#pragma once

// Writes a sorted tile out. Parameters: KEY_BYTES, STABLE, ITEMS.

#include "items.cl"
#include "spans.cl"
#include "stripes.cl"

// Without STABLE: the words, or the keys that they stand for.
FUNCTION void store_words(const key_order* order, bool as_keys, __local const item* tile, u32 count,
                          span to) {
  word words[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) words[j] = item_word(tile[first_in_stripe() + j * WARP]);
  if (as_keys) keys_of(order, words, ITEMS);
  __global key_bits* first = to.keys + first_in_stripe() * to.key_stride;
  if (to.key_stride == 1) {
    FOR_EACH_HELD(count, first[j * WARP] = (key_bits)words[j]);
  } else {
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      if (holds(j, count)) first[j * WARP * to.key_stride] = (key_bits)words[j];
    }
  }
}

// Copies a tile of `element`s to shared memory.
#define STAGE_ELEMENTS(staged, source, stride, count)                                                      \
  {                                                                                                        \
    __global const element* from_first = (__global const element*)(source) + first_in_stripe() * (stride); \
    UNROLL for (int j = 0; j < ITEMS; ++j) {                                                               \
      if (holds(j, count))                                                                                 \
        ((__local element*)(staged))[first_in_stripe() + j * WARP] = from_first[j * WARP * (stride)];      \
    }                                                                                                      \
  }

// Writes `value`, an expression in j, for each item held.
#define EMIT_ELEMENTS(type, destination, stride, count, value)                              \
  {                                                                                         \
    __global type* to_first = (__global type*)(destination) + first_in_stripe() * (stride); \
    UNROLL for (int j = 0; j < ITEMS; ++j) {                                                \
      if (holds(j, count)) to_first[j * WARP * (stride)] = (value);                         \
    }                                                                                       \
  }

// With STABLE: the tile's keys and values in the items' order, or the items' positions. Keys are read again,
// as a word may have lost bits. Passing through shared memory coalesces those reads and lets `to` be `from`.
// Shared memory: a key and a value for each item.
FUNCTION void store_permuted(__local item* tile, u32 count, span from, span to) {
  u32 source[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) source[j] = item_position(tile[first_in_stripe() + j * WARP]);
  block_barrier_global();

  __local key_bits* keys = (__local key_bits*)tile;
  __local void* values = keys + block_threads() * ITEMS;
  if (to.keys && holds(0, count)) {
    typedef key_bits element;
    STAGE_ELEMENTS(keys, from.keys, from.key_stride, count);
  }
  if (from.payload && holds(0, count)) {
    WITH_WIDTH(from.payload_bytes, STAGE_ELEMENTS(values, from.payload, from.payload_stride, count));
  }
  block_barrier_global();

  if (!holds(0, count)) return;
  if (to.keys) EMIT_ELEMENTS(key_bits, to.keys, to.key_stride, count, keys[source[j]]);
  if (!to.payload) return;
  if (from.payload_bytes == to.payload_bytes) {
    WITH_WIDTH(to.payload_bytes, EMIT_ELEMENTS(element, to.payload, to.payload_stride, count,
                                               ((__local element*)values)[source[j]]));
  } else if (from.payload) {
    EMIT_ELEMENTS(u64, to.payload, to.payload_stride, count, ((__local u32*)values)[source[j]]);
  } else if (to.payload_bytes == 8) {
    EMIT_ELEMENTS(u64, to.payload, to.payload_stride, count, source[j]);
  } else {
    EMIT_ELEMENTS(u32, to.payload, to.payload_stride, count, source[j]);
  }
}
