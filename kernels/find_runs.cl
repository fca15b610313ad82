// From a lane's counts to where the run of each order word ends in the sorted lane. Parameter: KEY_BYTES.

#include "block.cl"
#include "counting.cl"

FUNCTION u64 run_length(const find_runs_arguments* a, __global const u32* tables, u32 order_word) {
  __global const u32* bin = tables + key_of(&a->order, order_word);
  u64 length = *bin;
  ROLLED for (u32 table = 1; table < a->tables; ++table) length += bin[(u64)table * BINS];
  return length;
}

// The low 20 bits of a block's values cannot overflow 32, and the others cannot for any lane that fits
// memory.
FUNCTION u64 wide_exclusive_sum(u64 value, __local u32* spare) {
  const u64 high = block_exclusive_sum((u32)(value >> 20), spare);
  return (high << 20) + block_exclusive_sum((u32)value & 0xFFFFF, spare);
}

// `carried` holds one u64 of shared memory.
FUNCTION void run(const find_runs_arguments* a, __local u32* spare, __local u64* carried, __global u64* ends,
                  __global const u32* tables) {
  const u32 lane = block_index() / a->parts;
  const u32 first = block_index() % a->parts * (BINS / a->parts);
  const u32 end = first + BINS / a->parts;
  tables += (u64)lane * a->tables * BINS;
  ends += (u64)lane * BINS;

  // No block waits for another: each adds up the runs before its part by itself.
  u64 before = 0;
  for (u32 at = thread_index() * RUNS_PER_THREAD; at < first; at += block_threads() * RUNS_PER_THREAD) {
    UNROLL for (int j = 0; j < RUNS_PER_THREAD; ++j) before += run_length(a, tables, at + j);
  }
  before += wide_exclusive_sum(before, spare);

  for (u32 start = first;; start += block_threads() * RUNS_PER_THREAD) {
    // The last thread knows the total so far.
    if (thread_index() == block_threads() - 1) *carried = before;
    block_barrier();
    if (start >= end) break;
    before = *carried;

    const u32 at = start + thread_index() * RUNS_PER_THREAD;
    u64 lengths[RUNS_PER_THREAD];
    u64 total = 0;
    UNROLL for (int j = 0; j < RUNS_PER_THREAD; ++j) {
      lengths[j] = at < end ? run_length(a, tables, at + j) : 0;
      total += lengths[j];
    }
    before += wide_exclusive_sum(total, spare);
    UNROLL for (int j = 0; j < RUNS_PER_THREAD; ++j) {
      before += lengths[j];
      if (at < end) ends[at + j] = before;
    }
  }
}
