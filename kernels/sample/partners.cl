// Shares a round that reads a lane among the lane's *partners*: blocks of `draw_token` that all run the same
// rounds, and so agree on each. They take the lane's parts by tickets, add their bins to the round's record
// in global memory, and read the sums back. A part is only ever taken by a block that has started, so one
// that starts late holds up no other, and finds the records complete.

#include "kernels/block/wait.cl"
#include "kernels/sample/bins.cl"

// A record is these counters, and from RECORD_BINS on, the three arrays of `weight_bins`.
enum { RECORD_TICKETS = 0, RECORD_PARTS_DONE = 1, RECORD_EXTREMES = 2 };

// It is a barrier.
FUNCTION u32 take_part(__global u32* record, __local u32* ticket) {
  if (thread_index() == 0) *ticket = atomic_inc(record + RECORD_TICKETS);
  block_barrier();
  return *ticket;
}

// Moves the block's bins to the record. `extremes` are two numbers, of each of which the greatest is wanted.
// Whoever has the first part clears the next round's record. It is a barrier.
FUNCTION void hand_in_part(__global u32* record, u32 part, const weight_bins* bins,
                           __local const u32* extremes) {
  const u32 count = WEIGHT_BINS_PER_THREAD * block_threads();
  __global u32* sums = record + RECORD_BINS;
  if (part == 0) clear_record(record + record_words(block_threads()));
  block_barrier();
  if (thread_index() < 2) atomic_max(record + RECORD_EXTREMES + thread_index(), extremes[thread_index()]);
  u32 lows[WEIGHT_BINS_PER_THREAD], earlier[WEIGHT_BINS_PER_THREAD];
  UNROLL for (int j = 0; j < WEIGHT_BINS_PER_THREAD; ++j) {
    const u32 bin = j * block_threads() + thread_index();
    if (bins->counts[bin] != 0) atomic_add(sums + bin, bins->counts[bin]);
    lows[j] = bins->lows[bin];
    earlier[j] = lows[j] != 0 ? atomic_add(sums + count + bin, lows[j]) : 0;
  }
  UNROLL for (int j = 0; j < WEIGHT_BINS_PER_THREAD; ++j) {
    const u32 bin = j * block_threads() + thread_index();
    const u32 high = bins->highs[bin] + (earlier[j] + lows[j] < lows[j] ? 1 : 0);
    if (high != 0) atomic_add(sums + 2 * count + bin, high);
    bins->counts[bin] = bins->lows[bin] = bins->highs[bin] = 0;
  }
  signal_counter(record + RECORD_PARTS_DONE);
}

// Waits for all parts, and copies their sums to the block's bins. It is a barrier.
FUNCTION void take_sums(__global u32* record, u32 parts, const weight_bins* bins, __local u32* extremes) {
  await_counter(record + RECORD_PARTS_DONE, parts);
  pack sums[BIN_ARRAYS];
  UNROLL for (int i = 0; i < BIN_ARRAYS; ++i) {
    sums[i] =
        load_pack((__global u8*)(record + RECORD_BINS) + 16 * (i * block_threads() + thread_index()), 16);
  }
  if (thread_index() < 2) extremes[thread_index()] = record[RECORD_EXTREMES + thread_index()];
  UNROLL for (int i = 0; i < BIN_ARRAYS; ++i) {
    store_shared_pack((__local u8*)bins->counts + 16 * (i * block_threads() + thread_index()), sums[i], 16);
  }
  block_barrier();
}
