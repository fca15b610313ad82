// The merge path of two runs in global memory.

#pragma parameters KEY_BYTES

#include "kernels/order/records.cl"
#include "kernels/sort/merge_passes.cl"
#include "kernels/warp/warp.cl"

typedef struct {
  const key_order* order;
  records from;
} stored_runs;

FUNCTION word stored_word(stored_runs runs, u64 index) {
  return word_of(runs.order, runs.from.keys[(i64)index * runs.from.key_stride]);
}

#pragma instantiate "kernels/thread/merge.cl" as stored with INDEX = u64, ELEMENT = word,            \
                                                             RUNS = stored_runs, READ = stored_word, \
                                                             LESS = word_less, CHOOSE = choose_word

// How many keys the first run gives to the first `merged` of the pair, which starts at `runs`.
FUNCTION u64 taken_from_first(const key_order* order, records runs, run_pair pair, u64 merged) {
  const stored_runs both = {order, runs};
  return merge_path_stored(both, 0, pair.first_length, pair.first_length + pair.second_length, merged);
}

// The same for a warp's first thread. The others must pass the same arguments. With sub-groups they all probe
// at once, so that the search waits for memory a fifth as often.
FUNCTION u64 warp_taken_from_first(const key_order* order, records runs, run_pair pair, u64 merged) {
#if HAS_SUBGROUPS
  const stored_runs both = {order, runs};
  u64 low = merged - min(merged, pair.second_length);
  ROLLED for (u64 high = min(merged, pair.first_length); low < high;) {
    const u64 step = (high - low) / WARP + 1;
    const u64 probe = low + (index_in_warp() + 1) * step - 1;
    low += step * popcount(subgroup_ballot(probe < high &&
                                           is_merged_by_stored(both, pair.first_length + merged, probe)));
    high = min(high, low + step - 1);
  }
  return low;
#else
  return index_in_warp() == 0 ? taken_from_first(order, runs, pair, merged) : 0;
#endif
}
