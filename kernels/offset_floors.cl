// One block notes whether any offset descends, and if so writes the floor of each batch; see offsets.h. It
// also clears the counters of the kernels that follow, which saves them a launch. Shared memory: a u64 for
// each thread.

#include "block.cl"
#include "offsets.cl"

FUNCTION void run(const offset_floors_arguments* a, __local u32* spare, __local u64* peaks,
                  __global const void* offsets, __global const u32* descents, __global u32* counters,
                  __global u64* floors) {
  const offset_list* list = &a->list;
  bool seen = a->searches == 0 && sees_descent(list, offsets);
  for (u32 i = thread_index(); i < a->searches; i += block_threads()) seen |= descents[i] != 0;
  const bool descends = block_any(seen, spare);
  if (thread_index() <= a->counters) counters[thread_index()] = thread_index() == a->counters && descends;

  // Each thread takes a run of batches, and finds their floors within that run.
  const u64 batches = descends ? (list->segments + list->batch - 1) / list->batch : 0;
  const u64 length = (batches + block_threads() - 1) / block_threads();
  const u64 first = thread_index() * length, end = min(first + length, batches);
  u64 peak = 0;
  for (u64 batch = first; batch < end; ++batch) {
    floors[batch] = peak;
    peak = largest_offset(list, offsets, batch * list->batch, min((batch + 1) * list->batch, list->segments),
                          peak);
  }
  peaks[thread_index()] = peak;
  block_barrier();

  // The earlier runs may raise them.
  peak = 0;
  for (u32 earlier = 0; first < end && earlier < thread_index(); ++earlier) peak = max(peak, peaks[earlier]);
  for (u64 batch = first; batch < end; ++batch) floors[batch] = max(floors[batch], peak);
}
