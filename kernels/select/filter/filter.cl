// A block selects the first k of a chunk, which it reads once: a sample gives a bound, the keys within the
// bound become candidates in shared memory, and those are ranked.

#pragma parameters KEY_BYTES

#include "kernels/select/filter/leaders.cl"
#include "kernels/select/filter/rank_candidates.cl"
#include "kernels/select/filter/sieve.cl"

// Leaves a chunk's first k among the candidates, and returns how many candidates there are. If the sample
// misleads, so that too few keys pass or more than fit, a select over all keys gives an exact bound, and the
// sieve runs again.
FUNCTION u32 find_candidates(const key_order* order, const lane_chunk* chunk, u32 k, filter_method method,
                             __local filter_notes* notes, __local u32* counters,
                             __local item_stored* candidates, __local u32* exchange) {
  const bound_request exact = {0, 0, (u16)k, (u16)(method.capacity - SIEVE_LOAD_BYTES)};
  sieve through;
  through.kept = candidates;
  through.count = &notes->candidates;
  through.capacity = method.capacity;

  bound_request request = method.first_try;
  note_leading_bound(order, chunk, request, notes, (__local item_stored*)counters);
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
FUNCTION word_range make_words(const key_order* order, __local item_stored* candidates, u32 count) {
  word_range range = {KEY_ONES, 0};
  ROLLED for (u32 i = thread_index(); i < count; i += block_threads()) {
    candidate found = candidate_at(candidates, i);
    found.sorted = word_of(order, found.sorted);
    put_candidate(candidates, i, found);
    range.low = min(range.low, found.sorted);
    range.high = max(range.high, found.sorted);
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
  ranks->candidates = (__local item_stored*)(shared + at.candidates);
  const u32 count = find_candidates(order, chunk, k, method, (__local filter_notes*)shared, ranks->bin_ends,
                                    ranks->candidates, exchange);
  const word_range range = make_words(order, ranks->candidates, count);

  // Few candidates need no bins. PoCL cannot compile the branch around their barriers, so it fills them
  // anyway.
  ranks->in_order = false;
  ranks->unbinned = count <= method.crowd / 4u ? count : 0;
  if (ranks->unbinned != 0 && !FRAGILE_BARRIERS) {
    forget_bins(ranks);
    block_barrier();
  } else {
    // Finding these places only now keeps them out of the sieve's registers.
    const filter_layout later =
        lay_out_filter(afresh(block_threads()), KEY_BYTES, afresh(method.capacity), 0);
    ranks->bins.coarse_ends = (__local u16*)(shared + later.coarse_ends);
    ranks->by_bin = (__local u16*)(shared + later.by_bin);
    fit_bins(&ranks->bins, range, count, chunk->length, exchange);
    arrange(ranks, count, k, sorted, method.crowd, exchange);
  }
  return count;
}
