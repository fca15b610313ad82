// A vote of a block. All threads must reach it, and it is a barrier.

#include "kernels/base/integers.h"

FUNCTION bool block_any(bool vote, __local u32* exchange) {
#if HAS_PTX
  return ptx_block_any(vote);
#else
  block_barrier();
  if (thread_index() == 0) exchange[0] = 0;
  block_barrier();
  if (vote) atomic_or(&exchange[0], 1u);
  block_barrier();
  const bool any = exchange[0] != 0;
  block_barrier();
  return any;
#endif
}
