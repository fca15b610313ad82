// One block notes whether any offset descends, and if so writes the floor of each batch; see base/offsets.h.
// It also clears the counters of the kernels that follow, which saves them a launch. Its shared memory is a
// u64 for each thread.

#include "kernels/base/offsets.cl"
#include "kernels/block/vote.cl"

typedef struct {
  __global const void* offsets;
  __global const u32* descents;
  __global u32* counters;
  __global u64* floors;
} offset_floors_buffers;

FUNCTION void run(const offset_floors_arguments* a, offset_floors_buffers buffers, __local u32* exchange,
                  __local u64* peaks) {
  const offset_list* list = &a->list;
  const bool descends =
      block_any(learns_of_descent(list, buffers.offsets, buffers.descents, a->searches), exchange);
  for (u32 i = thread_index(); i <= a->counters; i += block_threads())
    buffers.counters[i] = i == a->counters && descends;

  // Each thread takes some neighbouring batches, and finds their floors from its own offsets alone.
  const u64 batches = descends ? (list->segments + list->batch - 1) / list->batch : 0;
  const u64 length = (batches + block_threads() - 1) / block_threads();
  const u64 first = thread_index() * length, end = min(first + length, batches);
  u64 peak = 0;
  for (u64 batch = first; batch < end; ++batch) {
    buffers.floors[batch] = peak;
    peak = largest_offset(list, buffers.offsets, batch * list->batch,
                          min((batch + 1) * list->batch, list->segments), peak);
  }
  peaks[thread_index()] = peak;
  block_barrier();

  // The earlier threads' offsets may raise those floors.
  peak = 0;
  for (u32 earlier = 0; first < end && earlier < thread_index(); ++earlier) peak = max(peak, peaks[earlier]);
  for (u64 batch = first; batch < end; ++batch) buffers.floors[batch] = max(buffers.floors[batch], peak);
}
