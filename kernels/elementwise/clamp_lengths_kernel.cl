// Turns the lengths that a caller gave into a dense table of where the lanes end. A thread takes a lane.

#include "kernels/base/per_lane.cl"
#include "kernels/elementwise/lengths.h"

typedef struct {
  __global const void* lengths;
  __global u64* lane_ends;
} clamp_lengths_buffers;

FUNCTION void run(const clamp_lengths_arguments* a, clamp_lengths_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const u64 lane = (u64)block_index() * block_threads() + thread_index();
  if (lane < a->lanes)
    buffers.lane_ends[lane] = per_lane_length(a->lengths, buffers.lengths, lane, a->extent);
}
