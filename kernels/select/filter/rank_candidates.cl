// Ranks the first k of the candidates in shared memory. They fall into bins, and each is compared with the
// others of its bin. Bins whose candidates all rank past k are not compared.

#pragma parameters KEY_BYTES

#include "kernels/block/vote.cl"
#include "kernels/select/filter/bound.cl"

#pragma instantiate "kernels/block/scan.cl" as u32 with NUMBER = u32

// How a candidate finds its bin. Its word's distance from the least word, followed by the bits of its
// position, makes a number, and the bins divide those numbers evenly. If that crowds some bins, they are
// `equalised`: the counts of the even bins, kept in `coarse_ends`, then give an estimate of a candidate's
// rank, and that is its bin.
typedef struct {
  word_range words;
  u32 word_bits;    // of the distance from the least word to the greatest
  u32 position_up;  // the shift that brings a position's highest bit to the top
  bool equalised;
  u32 rank_down;  // the shift from an estimated rank to a bin
  __local u16* coarse_ends;
} binning;

typedef struct {
  __local item_stored* candidates;
  __local u32* bin_ends;
  __local u16* by_bin;  // the candidates' numbers, bin after bin
  binning bins;
  u32 unbinned;   // the number of candidates if each is compared with all others, or else 0
  bool in_order;  // the candidates themselves are sorted, and the bins mean nothing
} ranking;

FUNCTION u32 candidate_bin(const binning* bins, candidate c) {
  const word past = (c.sorted - bins->words.low) << (8 * sizeof(word) - bins->word_bits);
  const u32 position = c.position << bins->position_up;
  const u32 number =
      (u32)(past >> (8 * sizeof(word) - 32)) | (bins->word_bits < 32 ? position >> bins->word_bits : 0);
  const u32 bin = number >> (32 - counter_bits());
  if (!bins->equalised) return bin;

  // The greatest word may be that of many equal keys, such as masked logits. Their positions spread them over
  // the rest of their coarse bin.
  u32 fraction = number << counter_bits();
  if (c.sorted == bins->words.high) fraction += mul_hi(position, ~fraction);
  const u32 start = bin == 0 ? 0 : bins->coarse_ends[bin - 1];
  return (start + mul_hi(fraction, bins->coarse_ends[bin] - start)) >> bins->rank_down;
}

FUNCTION void fit_bins(binning* bins, word_range range, u32 count, u32 length, __local u32* exchange) {
  bins->words = block_range(range, exchange);
  bins->word_bits = bit_width((bins->words.high - bins->words.low) | 1);
  bins->position_up = clz(max(length, 2u) - 1);
  bins->equalised = false;
  bins->rank_down = bit_width(count >> counter_bits());
}

// Bins that are set to constants take no registers, during the sort or all through a loop over chunks.
FUNCTION void forget_bins(ranking* r) {
  const binning none = {{0, 0}};
  r->bins = none;
  r->by_bin = 0;
}

// Pads the candidates to whole windows, and merge sorts them. It is a barrier.
FUNCTION void sort_candidates(__local item_stored* candidates, u32 count) {
  const u32 windows = (count + CANDIDATE_WINDOW - 1) / CANDIDATE_WINDOW;
  const u32 place = count + thread_index();
  if (place < windows * CANDIDATE_WINDOW) candidates[place] = last_item_stored();
  block_barrier();
  sort_windows_stored(candidates, windows);
  merge_all_windows_stored(candidates, windows);
}

// Turns clear counters into the starts of the bins. Returns whether more than `most` candidates share a bin
// whose order matters.
FUNCTION bool start_candidate_bins(const ranking* r, u32 count, u32 k, bool sorted, u32 most,
                                   __local u32* exchange) {
  ROLLED for (u32 i = thread_index(); i < count; i += block_threads()) {
    atomic_inc(&r->bin_ends[candidate_bin(&r->bins, candidate_at(r->candidates, i))]);
  }
  block_barrier();

  own_counters own = ((__local const own_counters*)r->bin_ends)[thread_index()];
  u32 start = block_exclusive_sum_u32(sum_of(own), exchange);
  bool crowded = false;
  UNROLL for (int j = 0; j < COUNTERS_PER_THREAD; ++j) {
    const u32 size = own.of[j];
    crowded |= start < k && size > most && (sorted || start + size > k);
    own.of[j] = start;
    start += size;
  }
  ((__local own_counters*)r->bin_ends)[thread_index()] = own;
  return block_any(crowded, exchange);
}

// Prepares `rank_of_place`, from clear counters and fitted bins. Uneven bins are equalised, which is cheap
// beside comparing all pairs in many of them. If a bin still holds more than `crowd`, or fewer in a small
// block, all candidates are sorted instead.
FUNCTION void arrange(ranking* r, u32 count, u32 k, bool sorted, u32 crowd, __local u32* exchange) {
  // A small block has few threads to share the comparisons of a bin, and few candidates to sort.
  const u32 tolerated = sorted ? min(crowd, max(crowd / 4, block_threads() / 2)) : crowd;
  for (u32 most = sorted ? crowd / 8 : crowd;; most = tolerated) {
    r->in_order = start_candidate_bins(r, count, k, sorted, most, exchange);
    if (!r->in_order || r->bins.equalised) break;
    r->bins.equalised = true;
    UNROLL for (u32 j = 0; j < COUNTERS_PER_THREAD; ++j) {
      const u32 bin = thread_index() * COUNTERS_PER_THREAD + j;
      if (bin > 0) r->bins.coarse_ends[bin - 1] = (u16)r->bin_ends[bin];
    }
    if (thread_index() == 0) r->bins.coarse_ends[COUNTERS_PER_THREAD * block_threads() - 1] = (u16)count;
    clear_counters(r->bin_ends);
    block_barrier();
  }

  // PoCL cannot compile a branch around the sort's barriers, so there it runs in any case, perhaps on
  // nothing.
  if (r->in_order || FRAGILE_BARRIERS) sort_candidates(r->candidates, r->in_order ? count : 0);
  if (r->in_order) {
    forget_bins(r);
  } else {
    // Handing out a bin's places moves its counter from its start to its end.
    ROLLED for (u32 i = thread_index(); i < count; i += block_threads()) {
      const u32 place = atomic_inc(&r->bin_ends[candidate_bin(&r->bins, candidate_at(r->candidates, i))]);
      if (place < k + crowd) r->by_bin[place] = (u16)i;
    }
  }
  block_barrier();
}

// The candidate at a place below k + crowd, and its rank, which is at least k for all but the first k. Unless
// `sorted`, the first k get the ranks below k in any order.
FUNCTION u32 rank_of_place(const ranking* r, u32 place, u32 k, bool sorted, candidate* found) {
  if (r->in_order || r->unbinned != 0) {
    *found = candidate_at(r->candidates, place);
    return r->in_order ? place : count_before(r->candidates, r->unbinned, *found);
  }
  *found = candidate_at(r->candidates, r->by_bin[place]);
  const u32 bin = candidate_bin(&r->bins, *found);
  const u32 start = bin == 0 ? 0 : r->bin_ends[bin - 1], end = r->bin_ends[bin];
  if (start >= k || (!sorted && end <= k)) return place;
  u32 rank = start;
#pragma unroll 4
  for (u32 other = start; other < end; ++other) {
    rank += comes_before(candidate_at(r->candidates, r->by_bin[other]), *found);
  }
  return rank;
}
