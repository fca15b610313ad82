// Numbers the keys of a tile within their buckets. Both `rank_` functions take the buckets of a thread's
// ITEMS keys and a cleared counter for each bucket. They replace each bucket by `bucket << 16 | rank`, and
// leave the counts in the counters.

#pragma parameters ITEMS

#include "kernels/warp/match.cl"

#pragma instantiate "kernels/block/scan.cl" as u32 with NUMBER = u32

// Stable: ranks follow the tile's order, and count within the warp, which has `counters` to itself. Buckets
// are below `limit`, which is 64 or 256.
FUNCTION void rank_in_order(u32* bucket, const u32 limit, __local u32* counters, __local u32* exchange) {
  const u32 earlier_threads = (1u << index_in_warp()) - 1;
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    const u32 peers = warp_peers(bucket[j], limit, exchange);
    const u32 rank = counters[bucket[j]] + popcount(peers & earlier_threads);
    warp_barrier();
    if (peers >> index_in_warp() == 1) counters[bucket[j]] = rank + 1;  // the last of the peers
    if (HAS_SUBGROUPS) warp_barrier();  // Otherwise the next warp_peers starts with a barrier.
    bucket[j] = bucket[j] << 16 | rank;
  }
}

// Not stable: ranks count within the block, in the order in which its atomics happen to run.
FUNCTION void rank_in_any_order(u32* bucket, __local u32* counters) {
#if HAS_SUBGROUPS
  // Atomics on one counter take turns. So where neighbouring keys often share a bucket, the warp claims all
  // its ranks in that bucket with one atomic.
  const u32 alike = subgroup_ballot(bucket[0] == bucket[1]);
  if (popcount(alike) >= WARP / 4) {
    const u32 common = subgroup_shuffle(bucket[0], 31 - clz(alike));
    u32 repeats = 0;
    UNROLL for (int j = 0; j < ITEMS; ++j) repeats += bucket[j] == common;
    repeats = subgroup_sum(repeats);
    u32 next = subgroup_shuffle(index_in_warp() == 0 ? atomic_add(&counters[common], repeats) : 0, 0);
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      const u32 peers = subgroup_ballot(bucket[j] == common);
      u32 rank = next + popcount(peers & ((1u << index_in_warp()) - 1));
      if (bucket[j] != common) rank = atomic_inc(&counters[bucket[j]]);
      bucket[j] = bucket[j] << 16 | rank;
      next += popcount(peers);
    }
    return;
  }
#endif
  UNROLL for (int j = 0; j < ITEMS; ++j) bucket[j] = bucket[j] << 16 | atomic_inc(&counters[bucket[j]]);
}

// Turns rows of counters into the slots at which their keys start, bucket after bucket. Thread b takes bucket
// b, and gets its first slot. It is a barrier.
FUNCTION u32 assign_slots(__local u32* counters, u32 rows, u32 buckets, __local u32* exchange) {
  if (thread_index() >= buckets) rows = 0;
  __local u32* column = counters + thread_index();
  u32 count = 0;
  for (u32 row = 0; row < rows; ++row) count += column[row * buckets];
  const u32 first = block_exclusive_sum_u32(count, exchange);
  for (u32 row = 0, slot = first; row < rows; ++row) {
    const u32 in_row = column[row * buckets];
    column[row * buckets] = slot;
    slot += in_row;
  }
  return first;
}
