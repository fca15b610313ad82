#pragma once

// What the threads of a warp do together. With NATIVE_WARPS these are single instructions of the dialect;
// the portable twins go through `spare` and block barriers. So a block must be whole warps, and all of its
// threads must reach each call.

#include "integers.h"

FUNCTION u32 warp_index() { return thread_index() / WARP; }
FUNCTION u32 index_in_warp() { return thread_index() % WARP; }

#if NATIVE_WARPS

// Orders the shared-memory accesses of one warp.
FUNCTION void warp_barrier() { native_warp_barrier(); }

FUNCTION u32 warp_inclusive_sum(u32 value, __local u32* spare) {
  UNROLL for (u32 distance = 1; distance < WARP; distance *= 2) {
    const u32 other = native_shuffle_up(value, distance);
    if (index_in_warp() >= distance) value += other;
  }
  return value;
}

FUNCTION u32 warp_sum(u32 value, __local u32* spare) { return native_warp_sum(value); }
FUNCTION u32 warp_max(u32 value, __local u32* spare) { return native_warp_max(value); }

// A bit for each thread of this warp that has the same byte.
FUNCTION u32 warp_peers(u32 byte, __local u32* spare) {
  u32 peers = ~0u;
  UNROLL for (u32 bit = 1; bit < 256; bit *= 4) peers = native_agreeing(peers, byte, bit);
  return peers;
}

#else

// The first BLOCK_WORDS words of `spare` are block.cl's; then comes one for each thread.
FUNCTION __local u32* warp_words(__local u32* spare) { return spare + BLOCK_WORDS + warp_index() * WARP; }

// Shows a value to the warp. The first barrier waits for the readers of the previous one.
FUNCTION __local u32* publish(u32 value, __local u32* spare) {
  block_barrier();
  warp_words(spare)[index_in_warp()] = value;
  block_barrier();
  return warp_words(spare);
}

FUNCTION void warp_barrier() { block_barrier(); }

FUNCTION u32 warp_inclusive_sum(u32 value, __local u32* spare) {
  __local const u32* values = publish(value, spare);
  u32 sum = 0;
  for (u32 i = 0; i < WARP; ++i) sum += i <= index_in_warp() ? values[i] : 0;
  return sum;
}

FUNCTION u32 warp_sum(u32 value, __local u32* spare) {
  __local const u32* values = publish(value, spare);
  u32 sum = 0;
  for (u32 i = 0; i < WARP; ++i) sum += values[i];
  return sum;
}

FUNCTION u32 warp_max(u32 value, __local u32* spare) {
  __local const u32* values = publish(value, spare);
  for (u32 i = 0; i < WARP; ++i) value = max(value, values[i]);
  return value;
}

// Each thread signs up under both nibbles of its byte; its peers are on both lists.
FUNCTION u32 warp_peers(u32 byte, __local u32* spare) {
  __local u32* lists = publish(0, spare);
  atomic_or(&lists[byte % 16], 1u << index_in_warp());
  atomic_or(&lists[16 + byte / 16], 1u << index_in_warp());
  block_barrier();
  return lists[byte % 16] & lists[16 + byte / 16];
}

#endif
