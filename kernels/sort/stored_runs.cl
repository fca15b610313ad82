// The merge path of two runs in global memory.

#pragma parameters KEY_BYTES

#include "kernels/order/records.cl"
#include "kernels/sort/merge_passes.cl"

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
