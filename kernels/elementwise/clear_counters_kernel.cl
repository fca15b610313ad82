// Sets 32-bit counters to zero.

#include "kernels/elementwise/clear_counters.h"

typedef struct {
  __global u32* counters;
} clear_counters_buffers;

FUNCTION void run(const clear_counters_arguments* a, clear_counters_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const u64 threads = (u64)grid_blocks() * block_threads();
  for (u64 i = (u64)block_index() * block_threads() + thread_index(); i < a->count; i += threads)
    buffers.counters[i] = 0;
}
