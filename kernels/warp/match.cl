// Finds the threads of a warp that hold the same byte.

#include "kernels/warp/warp.cl"

#if HAS_SUBGROUPS || HAS_SHUFFLES

// Those of the mask `threads` whose byte agrees with this thread's in `bit` and in the next higher bit.
FUNCTION u32 agreeing(u32 threads, u32 byte, u32 bit) {
#if HAS_PTX  // As PTX, the negations stay predicated.
  asm volatile(
      "{ .reg .pred p, q; .reg .b32 a, b;"
      "  setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 a, p, 0xffffffff; @!p not.b32 a, a;"
      "  setp.ne.u32 q, %2, 0; vote.sync.ballot.b32 b, q, 0xffffffff; @!q not.b32 b, b;"
      "  lop3.b32 %0, %0, a, b, 0x80; }"
      : "+r"(threads)
      : "r"(byte & bit), "r"(byte & 2 * bit));
#else
  UNROLL for (u32 tested = bit; tested <= 2 * bit; tested *= 2) {
    threads &= subgroup_ballot((byte & tested) != 0) ^ (byte & tested ? 0 : ~0u);
  }
#endif
  return threads;
}

FUNCTION u32 peers_by_ballots(u32 byte, const u32 limit) {
  u32 peers = ~0u;
  UNROLL for (u32 bit = 1; bit < limit; bit *= 4) peers = agreeing(peers, byte, bit);
  return peers;
}

#endif

// A bit for each thread of this warp that has the same byte. Bytes are below `limit`, a power of four.
// Without HAS_SUBGROUPS it starts with a barrier.
FUNCTION u32 warp_peers(u32 byte, const u32 limit, __local u32* exchange) {
#if HAS_SUBGROUPS
  return peers_by_ballots(byte, limit);
#else
#if HAS_SHUFFLES
  if (warp_slices() == 1) {
    block_barrier();
    return peers_by_ballots(byte, limit);
  }
#endif
  // Each thread signs up under both nibbles of its byte; its peers are on both lists.
  __local u32* lists = publish(0, exchange);
  atomic_or(&lists[byte % 16], 1u << index_in_warp());
  atomic_or(&lists[16 + byte / 16], 1u << index_in_warp());
  block_barrier();
  return lists[byte % 16] & lists[16 + byte / 16];
#endif
}
