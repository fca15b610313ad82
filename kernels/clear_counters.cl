// Sets 32-bit counters to zero.

#include "clear_counters.h"

FUNCTION void run(const clear_counters_arguments* a, __local u32* spare, __local void* shared,
                  __global u32* counters) {
  const u64 threads = (u64)grid_blocks() * block_threads();
  for (u64 i = (u64)block_index() * block_threads() + thread_index(); i < a->count; i += threads)
    counters[i] = 0;
}
