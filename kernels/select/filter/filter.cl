// A block selects the first k of a chunk, which it reads once: a sample gives a bound, the keys within the
// bound become candidates in shared memory, and those are ranked.

#pragma parameters KEY_BYTES

#include "kernels/select/filter/rank_candidates.cl"
#include "kernels/select/filter/sieve.cl"

// Leaves a chunk's first k among the candidates, and returns how many candidates there are. If the sample
// misleads, so that too few keys pass or more than fit, a select over all keys gives an exact bound, and the
// sieve runs again.
FUNCTION u32 find_candidates(const key_order* order, const lane_chunk* chunk, u32 k, filter_method method,
                             __local filter_notes* notes, __local u32* counters,
                             __local candidate* candidates, __local u32* exchange) {
  const bound_request exact = {0, k, (u32)method.capacity - SIEVE_LOAD_BYTES};
  sieve through;
  through.kept = candidates;
  through.count = &notes->candidates;
  through.capacity = method.capacity;

  bound_request request = method.first_try;
  u32 count, least;
  do {
    if (thread_index() == 0) notes->candidates = 0;
    const candidate bound = find_bound(order, chunk, request, notes, counters, exchange);
    const bool admits_all = bound.sorted == KEY_ONES && bound.position == ~0u;
    least = chunk->masked && admits_all ? 0 : min(k, chunk->length);
    sift_chunk(&through, order, chunk, bound);
    block_barrier();
    count = notes->candidates;
    block_barrier();
    request = exact;
  } while (count < least || count > method.capacity);
  return count;
}

// Replaces the sieve's keys by their words, and returns the range of those that this thread saw.
FUNCTION word_range make_words(const key_order* order, __local candidate* candidates, u32 count) {
  word_range range = {KEY_ONES, 0};
  ROLLED for (u32 i = thread_index(); i < count; i += block_threads()) {
    const word sorted = word_of(order, candidates[i].sorted);
    candidates[i].sorted = sorted;
    range.low = min(range.low, sorted);
    range.high = max(range.high, sorted);
  }
  return range;
}

// Gathers the candidates and puts them into bins, ready for `rank_of_place`. Returns how many there are,
// which is under k only if fewer keys count. `shared` is laid out by `lay_out_filter`.
FUNCTION u32 filter_chunk(ranking* ranks, const key_order* order, const lane_chunk* chunk, u32 k, bool sorted,
                          filter_method method, __local u8* shared, __local u32* exchange) {
  prefetch_short_chunk(chunk);
  const filter_layout at = lay_out_filter(block_threads(), KEY_BYTES, method.capacity, k + method.crowd);
  ranks->bin_ends = (__local u32*)(shared + at.counters);
  ranks->candidates = (__local candidate*)(shared + at.candidates);
  ranks->bins.coarse_ends = (__local u16*)(shared + at.coarse_ends);
  ranks->by_bin = (__local u16*)(shared + at.by_bin);
  const u32 count = find_candidates(order, chunk, k, method, (__local filter_notes*)shared, ranks->bin_ends,
                                    ranks->candidates, exchange);
  fit_bins(&ranks->bins, make_words(order, ranks->candidates, count), count, chunk->length, exchange);
  arrange(ranks, count, k, sorted, method.crowd, exchange);
  return count;
}
