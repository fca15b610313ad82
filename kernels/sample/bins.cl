// Bins in shared memory that count tokens and sum their weights.

#include "kernels/base/packs.cl"
#include "kernels/sample/crew.cl"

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

// Adds the weights of the crew's threads to a sum in shared memory.
FUNCTION void add_from_crew(__local u32* halves, u64 weight) {
  const u64 sum = crew_sum_u64(weight);
  if (index_in_crew() == 0 && sum != 0) add_to_halves(halves, halves + 1, sum);
}

FUNCTION u64 of_halves(__local const u32* halves) { return upsample(halves[1], halves[0]); }

FUNCTION void add_weight(const weight_bins* bins, u32 bin, u64 weight) {
  add_to_halves(bins->lows + bin, bins->highs + bin, weight);
}

// No bin has this bit.
enum { NO_BIN = 1 << 30 };

// Adds a quad of weights, except for those with NO_BIN. Those add 0 to a bin of the thread's own, since
// without branches the four additions overlap.
FUNCTION void add_weights(const weight_bins* bins, const u32* indices, const u64* weights) {
  u32 places[QUAD], uppers[QUAD];
  UNROLL for (int j = 0; j < QUAD; ++j) {
    const u64 weight = indices[j] != NO_BIN ? weights[j] : 0;
    places[j] = indices[j] != NO_BIN ? indices[j] : thread_index();
    uppers[j] = (u32)((weight + atomic_add(bins->lows + places[j], (u32)weight)) >> 32);
  }
  UNROLL for (int j = 0; j < QUAD; ++j) atomic_add(bins->highs + places[j], uppers[j]);
}

// Reads and clears the neighbouring bins of one array that belong to this thread.
FUNCTION pack take_own_bins(__local u32* array) {
  __local u8* own = (__local u8*)(array + WEIGHT_BINS_PER_THREAD * thread_index());
  const pack taken = load_shared_pack(own, 16);
  store_shared_pack(own, pack_of(0), 16);
  return taken;
}

FUNCTION void take_own_weights(weight_bins bins, u64* weights) {
  const pack lows = take_own_bins(bins.lows), highs = take_own_bins(bins.highs);
  UNROLL for (int j = 0; j < WEIGHT_BINS_PER_THREAD; ++j) weights[j] = upsample(highs.limb[j], lows.limb[j]);
}

// Clears a record of partners.cl.
FUNCTION void clear_record(__global u32* record) {
  ROLLED for (u32 i = 4 * thread_index(); i < record_words(block_threads()); i += 4 * block_threads()) {
    store_pack((__global u8*)(record + i), pack_of(0), 16);
  }
}

FUNCTION void clear_own_bins(const weight_bins* bins) {
  take_own_bins(bins->counts);
  take_own_bins(bins->lows);
  take_own_bins(bins->highs);
}
