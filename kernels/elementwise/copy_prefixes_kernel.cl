// Copies each lane up to its length. A lane may have several axes, and several blocks share it.

#include "kernels/base/layout.cl"
#include "kernels/base/per_lane.cl"
#include "kernels/base/widths.cl"
#include "kernels/elementwise/lengths.h"

typedef struct {
  __global const void* source;
  __global void* destination;
  __global const void* lengths;
} copy_prefixes_buffers;

FUNCTION void run(const copy_prefixes_arguments* a, copy_prefixes_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const u32 lane = block_index() / a->lane_blocks;
  const offsets start = locate_lane(&a->shape, lane);
  const u64 length = per_lane_length(a->lengths, buffers.lengths, lane, a->extent);
  const u32 first = block_index() % a->lane_blocks * block_threads() + thread_index();
  for (u64 i = first; i < length; i += a->lane_blocks * block_threads()) {
    const offsets at = locate(&a->shape, 0, a->shape.lane_rank, i);
    WITH_WIDTH(a->element_bytes, ((__global element*)buffers.destination)[start.of[1] + at.of[1]] =
                                     ((__global const element*)buffers.source)[start.of[0] + at.of[0]]);
  }
}
