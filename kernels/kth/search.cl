// The steps of a radix select, which one thread takes on a search in shared memory. Each histogram narrows
// the range of the wanted value. Once that value is the last in its range, one look for the neighbours of the
// range's end finds it and the next.

#pragma parameters KEY_BYTES

#include "kernels/kth/entries.cl"

// The shift that makes a word's distance from `low` a digit.
FUNCTION u32 shift_of_bins(word width, u32 digit_bits) {
  return max(8 * (u32)sizeof(word) - (u32)clz(width), digit_bits) - digit_bits;
}

// Ends the search at the wanted value, or under GOAL_INDEX turns it into a search for that key's position.
// `is_last` says that none of the value's equals comes after it.
FUNCTION void conclude_search(const kth_task* task, __local kth_search* search, word value, word next,
                              bool is_last) {
  search->need = NEEDS_NOTHING;
  search->next = search->goal == GOAL_POSITION ? value : next;
  if (search->goal == GOAL_POSITION) return;
  search->found = value;
  if (search->goal != GOAL_INDEX) return;
  search->goal = GOAL_POSITION;
  search->low = 0;
  search->high = task_length(task) - 1;
  search->need = is_last ? NEEDS_NEIGHBOURS : NEEDS_HISTOGRAM;
}

// Narrows a search to the range in which its value has `rank` among `count`. A range that ends at the
// greatest word also holds the padding of tiles, so there the value is never treated as the last.
FUNCTION void enter_range(const kth_task* task, __local kth_search* search, word low, word high, u32 rank,
                          u32 count) {
  const u32 goal = search->goal;
  const bool is_last = rank + 1 == count && high != ~(word)0 && goal != GOAL_RANGE;
  search->low = low;
  search->high = high;
  search->rank = rank;
  search->count = count;
  search->need = is_last ? NEEDS_NEIGHBOURS : NEEDS_HISTOGRAM;
  if (low == high ? !(is_last && goal == GOAL_PAIR) : count <= search->few) {
    conclude_search(task, search, low, low, is_last);
  }
}

// Sets all but the range of the search for an entry. Returns false if the result is NaN, and needs no search.
FUNCTION bool aim_search(const kth_task* task, __local kth_search* search, __global const void* k, u32 lane,
                         u32 entry, u32 numbers) {
  search->need = NEEDS_NOTHING;
  search->numbers = numbers;
  search->first_rank = search->candidates = search->few = 0;
  if (task->index_bytes != 0) {
    search->first_rank = rank_of_k(task, k, lane);
    search->goal = GOAL_INDEX;
    return true;
  }
  if (gives_nan(task, numbers)) return false;
  const wanted_rank wanted = rank_of_quantile(task, entry, numbers);
  search->first_rank = wanted.rank;
  search->goal = wanted.weight != 0 ? GOAL_PAIR : GOAL_KEY;
  return true;
}

// Starts in that part of the lane which the bracket's counts show to hold the rank. The search reads the
// candidates instead of the lane if their list did not overflow, and holds the key and any next one that is
// wanted.
FUNCTION void enter_bracket(const kth_task* task, __local kth_search* search, const kth_bracket* bracket,
                            u32 capacity) {
  const word low = (word)bracket->low, high = (word)bracket->high;
  const word tied = (bracket->low_tied | bracket->high_tied) != 0;
  const word lows[4] = {0, low, low + tied, high}, highs[4] = {low - 1, low, high - tied, high};
  u32 counts[4];
  UNROLL for (int part = 0; part < 4; ++part) counts[part] = bracket->counts[part];

  word from = high + 1, to = KEY_ONES;
  u32 rank = search->first_rank, count = task_length(task);
  bool placed = false;
  UNROLL for (int part = 0; part < 4; ++part) {
    if (!placed && rank < counts[part]) {
      placed = true;
      from = lows[part];
      to = highs[part];
      count = counts[part];
      const bool serve = count <= capacity && (rank + 1 < count || search->goal != GOAL_PAIR);
      if (part == COUNT_KEPT && serve) search->candidates = count;
    }
    rank -= placed ? 0 : counts[part];
    count -= placed ? 0 : counts[part];
  }
  enter_range(task, search, from, to, rank, count);
}

FUNCTION void write_search(const kth_task* task, __local const kth_search* search,
                           __global const key_bits* keys, __global void* out, __global void* indices_out,
                           u32 lane, u32 entry) {
  if (task->index_bytes != 0) {
    write_kth_value(task, keys, out, indices_out, lane, (u32)search->next);
  } else {
    write_quantile(task, out, lane, entry, search->numbers,
                   rank_of_quantile(task, entry, max(search->numbers, 1u)), (word)search->found,
                   (word)search->next);
  }
}
