// A warp is 32 consecutive threads. The files of this folder have three forms.
// - With HAS_SUBGROUPS its operations are single instructions, which the backend's dialect provides.
// - With only HAS_SHUFFLES the device's sub-groups have another width. The threads of a warp that share one
// are
//   a slice. Values are shuffled within slices, and pass between them through `exchange`.
// - With neither, all values pass through `exchange`.
// The last two use block barriers. So a block must be whole warps, and all of its threads must reach each
// call.

#include "kernels/base/integers.h"

FUNCTION u32 warp_index() { return thread_index() / WARP; }
FUNCTION u32 index_in_warp() { return thread_index() % WARP; }

#if HAS_SUBGROUPS

// Orders the shared-memory accesses of one warp.
FUNCTION void warp_barrier() { subgroup_barrier(); }

#else

FUNCTION void warp_barrier() { block_barrier(); }

// The u32 of `exchange` that this warp has to itself, one for each thread.
FUNCTION __local u32* warp_words(__local u32* exchange) {
  return exchange + EXCHANGE_WORDS + warp_index() * WARP;
}

// Shows a value to the warp. The first barrier waits for the readers of the previous one.
FUNCTION __local u32* publish(u32 value, __local u32* exchange) {
  block_barrier();
  warp_words(exchange)[index_in_warp()] = value;
  block_barrier();
  return warp_words(exchange);
}

#if HAS_SHUFFLES
FUNCTION u32 warp_slices() { return WARP / slice_threads(); }
FUNCTION u32 slice_index() { return index_in_warp() / slice_threads(); }
#endif

#endif
