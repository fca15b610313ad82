// One pass of the radix selects of long lanes, in `chunks` blocks for each. Every block advances its own copy
// of the search from the record of the round before, so none waits for another.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/kth/rounds.cl"

typedef struct {
  __global const key_bits* keys;
  __global const void* k;
  __global const kth_bracket* brackets;
  __global const u8* candidates;
  __global u8* records;
} kth_round_buffers;

FUNCTION void run(const kth_round_arguments* a, kth_round_buffers buffers, __local u32* exchange,
                  __local kth_searches* shared) {
  const kth_task* task = &a->task;
  const u32 jobs = grid_blocks() / a->chunks, job = block_index() % jobs, chunk = block_index() / jobs;
  const u32 digit_bits = a->progress.digit_bits;
  __global u8* record = buffers.records + record_offset(a->progress, job, a->progress.round);
  __global u32* findings = (__global u32*)(record + sizeof(kth_search));
  __local kth_search* search = shared->searches;

  // A block whose first tile lies past all candidates has work only if the search reads the lane itself.
  // Otherwise it leaves before it reads the last histogram, which saves memory traffic.
  if (!FRAGILE_BARRIERS && a->progress.round != 0 && chunk * keys_a_tile() >= a->progress.capacity) {
    __global const kth_search* last = (__global const kth_search*)(record - record_bytes(digit_bits));
    if (last->candidates != 0 || last->need == NEEDS_NOTHING) return;
  }

  // Advance the search by what the last round found, and record it for the next.
  word_range seen =
      resume_search(task, a->progress, job, buffers.k, buffers.brackets, buffers.records, shared);
  advance_search(task, search, a->progress.round != 0, 0, seen, digit_bits, shared, exchange);
  block_barrier();
  if (chunk == 0 && thread_index() == 0) *(__global kth_search*)record = *search;

  // Go over this block's tiles.
  const kth_source source =
      source_of_job(task, a->progress, job, search->candidates, buffers.keys, buffers.candidates);
  const u32 need = chunk * keys_a_tile() < source.length ? search->need : (u32)NEEDS_NOTHING;
  seen = examine_source(task, &source, chunk, a->chunks, search, digit_bits, shared);

  // Add what it found to the record. The barrier in `block_range` also completes the histogram.
  seen = block_range(seen, exchange);
  if (need == NEEDS_NEIGHBOURS && thread_index() == 0) store_seen_range(findings, chunk, seen);
  const u32 bins = need == NEEDS_HISTOGRAM ? 1u << digit_bits : 0;
  for (u32 bin = thread_index(); bin < bins; bin += block_threads()) {
    if (histogram_of(shared)[bin] != 0) atomic_add(findings + bin, histogram_of(shared)[bin]);
  }
}
