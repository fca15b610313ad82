// A block holds a lane in its registers, and finds some of its entries by radix selects.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/kth/passes.cl"

typedef struct {
  __global const key_bits* keys;
  __global const void* k;
  __global void* out;
  __global void* indices_out;
} kth_block_buffers;

// A job is one entry of one lane. Thread t starts and writes the block's job t.
FUNCTION u32 own_job(const kth_block_arguments* a) {
  return afresh(block_index()) * a->entries_a_block + thread_index();
}

FUNCTION void run(const kth_block_arguments* a, kth_block_buffers buffers, __local u32* exchange,
                  __local kth_searches* shared) {
  const kth_task* task = &a->task;
  const u32 entries = a->entries_a_block, length = task_length(task);
  const u32 lane = entries == task->entries ? block_index() : block_index() / task->entries;

  // Load the lane.
  const kth_source source = source_of_lane(task, buffers.keys, lane);
  word words[ITEMS];
  load_words(words, task, &source, 0);

  // Start each search in the range of the lane's words, without the NaNs that a quantile leaves out.
  const word_range range = survey_tile(task, words, length, a->digit_bits, shared, exchange);
  if (thread_index() < entries) {
    __local kth_search* own = shared->searches + thread_index();
    if (aim_search(task, own, buffers.k, lane, own_job(a) - lane * task->entries, length - shared->nans)) {
      enter_range(task, own, range.low, range.high, own->first_rank, own->numbers);
    }
  }

  // Search, and let a thread write each entry.
  search_tile(task, words, length, entries, a->digit_bits, shared, exchange);
  if (thread_index() < entries) {
    write_search(task, shared->searches + afresh(thread_index()), buffers.keys, buffers.out,
                 buffers.indices_out, lane, own_job(a) - lane * task->entries);
  }
}
