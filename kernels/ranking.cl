#pragma once

// Numbers the keys of a tile within their buckets. Each function takes buckets, and leaves `bucket << 16 |
// rank`. Parameter: ITEMS.

#include "warp.cl"

// In the tile's order, within the warp, which has `counters` to itself.
FUNCTION void rank_in_order(u32* bucket, __local u32* counters, __local u32* spare) {
  const u32 earlier_threads = (1u << index_in_warp()) - 1;
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    const u32 peers = warp_peers(bucket[j], spare);
    const u32 rank = counters[bucket[j]] + popcount(peers & earlier_threads);
    warp_barrier();
    if (peers >> index_in_warp() == 1) counters[bucket[j]] = rank + 1;  // the last of the peers
    if (NATIVE_WARPS) warp_barrier();  // The portable warp_peers has its own.
    bucket[j] = bucket[j] << 16 | rank;
  }
}

// In any order, within the block. Atomics on one counter take turns, so where neighbouring keys often share a
// bucket, a thread counts the keys of its first bucket by itself.
FUNCTION void rank_in_any_order(u32* bucket, __local u32* counters, __local u32* spare) {
  if (popcount(warp_ballot(bucket[0] == bucket[1], spare)) < WARP / 4) {
    UNROLL for (int j = 0; j < ITEMS; ++j) bucket[j] = bucket[j] << 16 | atomic_inc(&counters[bucket[j]]);
    return;
  }
  const u32 common = bucket[0];
  u32 repeats = 0;
  UNROLL for (int j = 0; j < ITEMS; ++j) repeats += bucket[j] == common;
  u32 next = atomic_add(&counters[common], repeats);
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    bucket[j] = bucket[j] << 16 | (bucket[j] == common ? next++ : atomic_inc(&counters[bucket[j]]));
  }
}
