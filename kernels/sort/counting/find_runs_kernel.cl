// From a lane's counts to where the run of each word ends in the sorted lane.

#pragma parameters KEY_BYTES

#include "kernels/sort/counting/counting.cl"

#pragma instantiate "kernels/block/scan.cl" as u64 with NUMBER = u64

// The runs that a thread loads at once when it only adds them up.
enum { SUMMED_RUNS = 8 };

// The lengths of the runs of `count` words, from `first` on and `step` apart. A word past the greatest is
// read as the greatest.
FUNCTION void load_runs(u64* lengths, const int count, const find_runs_arguments* a,
                        __global const u32* tables, u32 first, u32 step) {
  word keys[SUMMED_RUNS];
  UNROLL for (int j = 0; j < count; ++j) {
    keys[j] = min(first + j * step, (u32)BINS - 1);
    lengths[j] = 0;
  }
  keys_of(&a->order, keys, count);
  ROLLED for (u32 table = 0; table < a->tables; ++table, tables += BINS) {
    UNROLL for (int j = 0; j < count; ++j) lengths[j] += tables[keys[j]];
  }
}

typedef struct {
  __global u64* ends;
  __global const u32* tables;
} find_runs_buffers;

// `carried` holds one u64 of shared memory.
FUNCTION void run(const find_runs_arguments* a, find_runs_buffers buffers, __local u32* exchange,
                  __local u64* carried) {
  const u32 lane = block_index() / a->parts;
  const u32 first = block_index() % a->parts * (BINS / a->parts);
  const u32 end = first + BINS / a->parts;
  buffers.tables += (u64)lane * a->tables * BINS;
  buffers.ends += (u64)lane * BINS;

  // No block waits for another: each adds up the runs before its part by itself.
  u64 before = 0;
  for (u32 at = thread_index(); at < first; at += SUMMED_RUNS * block_threads()) {
    u64 lengths[SUMMED_RUNS];
    load_runs(lengths, SUMMED_RUNS, a, buffers.tables, at, block_threads());
    UNROLL for (int j = 0; j < SUMMED_RUNS; ++j) before += at + j * block_threads() < first ? lengths[j] : 0;
  }
  before += block_exclusive_sum_u64(before, exchange);

  // Scan the runs of this part, a few to a thread in each step.
  for (u32 start = first;; start += block_threads() * RUNS_PER_THREAD) {
    // The last thread knows the total so far.
    if (thread_index() == block_threads() - 1) *carried = before;
    block_barrier();
    if (start >= end) break;
    before = *carried;

    // Only the last step can have threads beyond the end, and their sums reach no other.
    const u32 at = start + thread_index() * RUNS_PER_THREAD;
    u64 lengths[RUNS_PER_THREAD];
    load_runs(lengths, RUNS_PER_THREAD, a, buffers.tables, at, 1);
    u64 total = 0;
    UNROLL for (int j = 0; j < RUNS_PER_THREAD; ++j) total += lengths[j];
    before += block_exclusive_sum_u64(total, exchange);
    UNROLL for (int j = 0; j < RUNS_PER_THREAD; ++j) {
      before += lengths[j];
      if (at < end) buffers.ends[at + j] = before;
    }
  }
}
