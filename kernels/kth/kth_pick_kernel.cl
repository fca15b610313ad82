// A thread reads one quantile from a lane that is sorted and dense, or empty.

#pragma parameters KEY_BYTES

#include "kernels/kth/entries.cl"
#include "kernels/thread/bisect.cl"

typedef struct {
  __global const key_bits* keys;
  __global void* out;
} kth_pick_buffers;

FUNCTION void run(const kth_pick_arguments* a, kth_pick_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const kth_task* task = &a->task;
  const u64 job = (u64)block_index() * block_threads() + thread_index(), lane = job / task->entries;
  const u32 entry = (u32)(job - lane * task->entries);
  if (lane >= a->lanes) return;
  __global const key_bits* keys = buffers.keys + locate_lane(&task->shape, lane).of[KTH_KEYS];

  // Count the keys before the NaNs, which are sorted last.
  u32 numbers = task_length(task);
  if (numbers != 0 && word_of(&task->order, keys[numbers - 1]) > last_number(task)) {
    u64 first_nan = 0;
    BISECT(u64, first_nan, numbers, word_of(&task->order, keys[probe]) <= last_number(task));
    numbers = (u32)first_nan;
  }

  // Read the keys at the quantile's rank, and write the result.
  const wanted_rank wanted = rank_of_quantile(task, entry, max(numbers, 1u));
  const word found = numbers != 0 ? word_of(&task->order, keys[wanted.rank]) : 0;
  const word next = wanted.weight != 0 ? word_of(&task->order, keys[wanted.rank + 1]) : found;
  write_quantile(task, buffers.out, lane, entry, numbers, wanted, found, next);
}
