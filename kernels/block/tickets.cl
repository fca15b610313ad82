// Hands out the tiles of chains; see chain.h.

#include "kernels/block/chain.h"

// The tile that this block takes, counted through all chains. Blocks that wait take tiles in the order in
// which they start, so every tile that they wait for is in the hands of a running block. All threads must
// reach this call, and it is a barrier.
FUNCTION u32 take_tile(tile_chain chain, __global u64* links, __local u32* exchange) {
  block_barrier();
  if (thread_index() == 0) {
    exchange[0] = chain.stage == CHAIN_WAITS ? atomic_inc((__global u32*)links) : block_index();
  }
  block_barrier();
  return exchange[0];
}

// A link carries 32 bits and, above them, a bit that says that they are there. One access moves both, so no
// fence is needed.
FUNCTION void post_link(__global u64* link, u32 bits) {
#if HAS_PTX
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(link), "l"(upsample(1u, bits)) : "memory");
#else
  *(volatile __global u64*)link = upsample(1u, bits);
#endif
}

FUNCTION u64 poll_link(__global const u64* link) {
#if HAS_PTX
  u64 found;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(found) : "l"(link) : "memory");
  return found;
#else
  return *(volatile __global const u64*)link;
#endif
}
