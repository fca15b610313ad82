// From a lane's counts to where the run of each order word ends in the sorted lane. Parameter: KEY_BYTES.

#include "block.cl"
#include "counting.cl"

// The runs that a thread loads at once when it only adds them up.
enum { SUMMED_RUNS = 8 };

// The lengths of the runs of `count` order words, from `first` on and `step` apart. Words past the last count
// as it.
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
  for (u32 at = thread_index(); at < first; at += SUMMED_RUNS * block_threads()) {
    u64 lengths[SUMMED_RUNS];
    load_runs(lengths, SUMMED_RUNS, a, tables, at, block_threads());
    UNROLL for (int j = 0; j < SUMMED_RUNS; ++j) before += at + j * block_threads() < first ? lengths[j] : 0;
  }
  before += wide_exclusive_sum(before, spare);

  for (u32 start = first;; start += block_threads() * RUNS_PER_THREAD) {
    // The last thread knows the total so far.
    if (thread_index() == block_threads() - 1) *carried = before;
    block_barrier();
    if (start >= end) break;
    before = *carried;

    // Only the last step can have threads beyond the end, and their sums reach no other.
    const u32 at = start + thread_index() * RUNS_PER_THREAD;
    u64 lengths[RUNS_PER_THREAD];
    load_runs(lengths, RUNS_PER_THREAD, a, tables, at, 1);
    u64 total = 0;
    UNROLL for (int j = 0; j < RUNS_PER_THREAD; ++j) total += lengths[j];
    before += wide_exclusive_sum(total, spare);
    UNROLL for (int j = 0; j < RUNS_PER_THREAD; ++j) {
      before += lengths[j];
      if (at < end) ends[at + j] = before;
    }
  }
}
