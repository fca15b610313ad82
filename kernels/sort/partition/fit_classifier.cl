// From a parent's sorted sample to its classifier: the cheapest that splits the sample evenly.

#pragma parameters KEY_BYTES WITH_POSITIONS AS_DOUBLE ITEMS

#include "kernels/block/vote.cl"
#include "kernels/order/items.cl"
#include "kernels/sort/partition/classify.cl"
#include "kernels/thread/search.cl"

FUNCTION u32 sample_count(const partition_arguments* a) { return (u32)a->oversampling << a->bucket_bits; }

// The number of samples below a word, or not above it.
FUNCTION u32 rank_of(__local const item* samples, u32 count, word key, bool or_equal) {
  u32 rank = 0;
  BISECT(u32, rank, count, precedes(item_word(samples[probe]), key, or_equal));
  return rank;
}

// Divides the sample's range into equal parts.
FUNCTION classifier divide_range(const partition_arguments* a, __local const item* samples, u32 method,
                                 u32 parts) {
  const word low = item_word(samples[0]);
  const word range = item_word(samples[sample_count(a) - 1]) - low;
  classifier chosen = {low, method, sizeof(word) == 4 ? 0 : 40 - min((u32)clz(range), 40u), 0, 0};
  chosen.reach = (u32)(range >> chosen.shift);
  chosen.multiplier = (u32)min(((u64)parts << 32) / ((u64)chosen.reach + 1), (u64)~0u);
  return chosen;
}

// The fine position at which a cell starts: that of its first sample.
FUNCTION u32 start_of_cell(const partition_arguments* a, __local const item* samples, classifier chosen,
                           u32 cell) {
  u32 low = 0;
  BISECT(u32, low, sample_count(a), place_in_cells(chosen, item_word(samples[probe])) >> 32 < cell);
  return (low << FINE_BITS) / a->oversampling;
}

FUNCTION void fit_curve(const partition_arguments* a, __local const item* samples, classifier chosen,
                        u32 cells, __local u32* curve, __global u32* curve_out) {
  const u32 per_thread = (cells + block_threads() - 1) / block_threads();
  const u32 first = thread_index() * per_thread;
  u32 start = first < cells ? start_of_cell(a, samples, chosen, first) : 0;
  for (u32 cell = first; cell < min(first + per_thread, cells); ++cell) {
    const u32 next = start_of_cell(a, samples, chosen, cell + 1);
    curve_out[cell] = curve[cell] = start << 16 | (next - start);
    start = next;
  }
}

FUNCTION u32 fine_position(classifier chosen, __local const u32* curve, item sample) {
  if (chosen.method == BY_CURVE) return fine_position_on_curve(chosen, curve, item_word(sample));
  return (u32)(place_in_cells(chosen, item_word(sample)) >> (32 - FINE_BITS));
}

// Whether a classifier puts the samples of one, four or sixteen buckets from this one on closer together than
// an even spread explains. The bound is 4.5 standard deviations of their distance, in Wilson and Hilferty's
// form.
FUNCTION bool is_dense_at(const partition_arguments* a, __local const item* samples, classifier chosen,
                          __local const u32* curve, u32 bucket) {
  bool dense = false;
  for (u32 width = 1; width <= 16 && bucket + width <= 1u << a->bucket_bits; width *= 4) {
    const u32 first = bucket * a->oversampling;
    const u32 count = width * a->oversampling;
    const u32 distance = fine_position(chosen, curve, samples[first + count - 1]) -
                         fine_position(chosen, curve, samples[first]);
    const float root = 1.0f - 1.5f / sqrt((float)count);
    dense |= (float)distance <= min(root * root * root, 0.75f) * (float)(width << FINE_BITS);
  }
  return dense;
}

// A bucket holds the words above the splitter before it, up to its own. Of several equal splitters the first
// is lowered by one, which gives that word the next bucket alone. So is a single one, if most of its samples
// lie past the quantile.
FUNCTION void write_splitter(const partition_arguments* a, __local const item* samples, u32 bucket,
                             __global splitter_entry* entries) {
  const u32 buckets = 1u << a->bucket_bits;
  const u32 quantile = (bucket + 1) * a->oversampling;
  word splitter = item_word(samples[quantile - 1]);
  const u32 below = rank_of(samples, sample_count(a), splitter, false);
  const u32 up_to = rank_of(samples, sample_count(a), splitter, true);
  const u32 first = below / a->oversampling;
  const u32 end = min(up_to / a->oversampling, buckets - 1);
  const bool several = end > first + 1;
  if (several && bucket < end) {
    // The outermost buckets take whatever lies beyond the sample, so they get no share of its least or
    // greatest word.
    const u32 owner = first + (splitter != 0);
    const u32 from = below == 0 ? owner * a->oversampling : below;
    const u32 to = up_to == sample_count(a) ? end * a->oversampling : up_to;
    entries[bucket].owner = owner;
    entries[bucket].share = (quantile - from) * WHOLE_SHARE / (to - from);
  }
  if (splitter != 0 && (several ? bucket == first : up_to - quantile > quantile - below)) --splitter;
  // The tree's nodes, in order, are the splitters. The last bucket needs none, and fills the unused node 0.
  const u32 path = buckets + bucket + 1;
  entries[bucket + 1 < buckets ? path / (2 * (path & -path)) : 0].splitter = splitter;
}

// A thread takes a bucket. `curve` is shared memory for the cells.
FUNCTION void write_classifier(const partition_arguments* a, __local const item* samples, __local u32* curve,
                               __global classifier* out, __local u32* exchange) {
  const u32 bucket = thread_index();
  const word first_splitter = item_word(samples[a->oversampling - 1]);
  const bool one_key = first_splitter == item_word(samples[sample_count(a) - a->oversampling - 1]);
  const classifier by_range = divide_range(a, samples, BY_RANGE, 1u << a->bucket_bits);
  const bool range_fails = block_any(one_key || is_dense_at(a, samples, by_range, curve, bucket), exchange);

  const bool tries_curve = range_fails && !one_key && a->curve_cells != 0;
  classifier chosen = tries_curve ? divide_range(a, samples, BY_CURVE, a->curve_cells) : by_range;
  fit_curve(a, samples, chosen, tries_curve ? a->curve_cells : 0, curve, curve_of(a, out));
  block_barrier();
  const bool both_fail =
      block_any(tries_curve ? is_dense_at(a, samples, chosen, curve, bucket) : range_fails, exchange);

  if (both_fail) {
    chosen.method = one_key ? BY_ONE_KEY : BY_SPLITTERS;
    chosen.low = first_splitter;
  }
  if (bucket == 0) *out = chosen;
  if (bucket >> a->bucket_bits != 0) return;
  splitters_of(out)[bucket].owner = bucket;
  splitters_of(out)[bucket].share = WHOLE_SHARE;
  if (both_fail) write_splitter(a, samples, bucket, splitters_of(out));
}
