// A block finishes the radix select of one entry of a long lane, and writes it.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/kth/rounds.cl"

typedef struct {
  __global const key_bits* keys;
  __global const void* k;
  __global const kth_bracket* brackets;
  __global const u8* candidates;
  __global const u8* records;
  __global void* out;
  __global void* indices_out;
} kth_finish_buffers;

FUNCTION void run(const kth_finish_arguments* a, kth_finish_buffers buffers, __local u32* exchange,
                  __local kth_searches* shared) {
  const kth_task* task = &a->task;
  const u32 job = block_index(), digit_bits = a->progress.digit_bits;
  __local kth_search* search = shared->searches;

  // Resume the search from the last round, or start it from the bracket.
  word_range seen =
      resume_search(task, a->progress, job, buffers.k, buffers.brackets, buffers.records, shared);
  const kth_source source =
      source_of_job(task, a->progress, job, search->candidates, buffers.keys, buffers.candidates);

  // Give it what the last round found, and then read the candidates or the lane until the search ends.
  ROLLED for (bool has_findings = a->progress.round != 0;; has_findings = true) {
    advance_search(task, search, has_findings, 0, seen, digit_bits, shared, exchange);
    block_barrier();
    if (search->need == NEEDS_NOTHING) break;
    seen = examine_source(task, &source, 0, 1, search, digit_bits, shared);
    block_barrier();
  }

  // Write the entry.
  if (thread_index() == 0) {
    write_search(task, search, buffers.keys, buffers.out, buffers.indices_out, job / task->entries,
                 job % task->entries);
  }
}
