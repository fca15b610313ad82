// Bins in shared memory that count tokens and sum their weights.

#include "kernels/base/packs.cl"
#include "kernels/sample/sampling.h"

// Devices need not have 64-bit atomics, so a sum is kept in halves.
typedef struct {
  __local u32* counts;
  __local u32* lows;
  __local u32* highs;
} weight_bins;

FUNCTION weight_bins weight_bins_in(__local u8* shared) {
  weight_bins bins;
  bins.counts = (__local u32*)(shared + sampling_shared_bytes(block_threads(), 0));
  bins.lows = (__local u32*)(shared + sampling_shared_bytes(block_threads(), 1));
  bins.highs = (__local u32*)(shared + sampling_shared_bytes(block_threads(), 2));
  return bins;
}

FUNCTION void add_to_halves(__local u32* low, __local u32* high, u64 weight) {
  const u32 upper = (u32)((weight + atomic_add(low, (u32)weight)) >> 32);
  if (upper != 0) atomic_add(high, upper);
}

FUNCTION void add_weight(const weight_bins* bins, u32 bin, u64 weight) {
  add_to_halves(bins->lows + bin, bins->highs + bin, weight);
}

// Reads and clears the neighbouring bins of one array that belong to this thread.
FUNCTION pack take_own_bins(__local u32* array) {
  __local u8* own = (__local u8*)(array + WEIGHT_BINS_PER_THREAD * thread_index());
  const pack taken = load_shared_pack(own, 16);
  store_shared_pack(own, pack_of(0), 16);
  return taken;
}

FUNCTION void clear_own_bins(const weight_bins* bins) {
  take_own_bins(bins->counts);
  take_own_bins(bins->lows);
  take_own_bins(bins->highs);
}
