// Each block writes whether any of its offsets is below the one before; see base/offsets.h.

#include "kernels/base/offsets.cl"
#include "kernels/block/vote.cl"

typedef struct {
  __global const void* offsets;
  __global u32* descents;
} find_descents_buffers;

FUNCTION void run(const offset_list* a, find_descents_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const u64 first = (u64)block_index() * block_threads() + thread_index();
  const bool found =
      block_any(sees_descent(a, buffers.offsets, first, (u64)grid_blocks() * block_threads()), exchange);
  if (thread_index() == 0) buffers.descents[block_index()] = found;
}
