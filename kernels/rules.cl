#pragma once

// From a segment's sorted sample to its rule: the cheapest that splits the sample evenly.

#include "block.cl"
#include "buckets.cl"
#include "items.cl"

FUNCTION u32 sample_count(const partition_arguments* a) { return (u32)a->oversampling << a->bucket_bits; }

// The number of samples below a word, or not above it.
FUNCTION u32 rank_of(__local const item* samples, u32 count, word key, bool or_equal) {
  u32 low = 0;
  while (low < count) {
    const u32 probe = (low + count) / 2;
    const word found = item_word(samples[probe]);
    if (found < key || (or_equal && found == key)) {
      low = probe + 1;
    } else {
      count = probe;
    }
  }
  return low;
}

// Divides the sample's range into equal parts.
FUNCTION segment_rule divide_range(const partition_arguments* a, __local const item* samples, u32 method,
                                   u32 parts) {
  const word low = item_word(samples[0]);
  const word range = item_word(samples[sample_count(a) - 1]) - low;
  segment_rule rule = {low, method, sizeof(word) == 4 ? 0 : 40 - min((u32)clz(range), 40u), 0, 0};
  rule.span = (u32)(range >> rule.shift);
  rule.multiplier = (u32)min(((u64)parts << 32) / ((u64)rule.span + 1), (u64)~0u);
  return rule;
}

// The fine position at which a cell starts: that of its first sample.
FUNCTION u32 start_of_cell(const partition_arguments* a, __local const item* samples, segment_rule rule,
                           u32 cell) {
  u32 low = 0;
  for (u32 high = sample_count(a); low < high;) {
    const u32 probe = (low + high) / 2;
    if (place_in_cells(rule, item_word(samples[probe])) >> 32 < cell) {
      low = probe + 1;
    } else {
      high = probe;
    }
  }
  return (low << FINE_BITS) / a->oversampling;
}

FUNCTION void fit_curve(const partition_arguments* a, __local const item* samples, segment_rule rule,
                        u32 cells, __local u32* curve, __global u32* curve_out) {
  const u32 share = (cells + block_threads() - 1) / block_threads();
  const u32 first = thread_index() * share;
  u32 start = first < cells ? start_of_cell(a, samples, rule, first) : 0;
  for (u32 cell = first; cell < min(first + share, cells); ++cell) {
    const u32 next = start_of_cell(a, samples, rule, cell + 1);
    curve_out[cell] = curve[cell] = start << 16 | (next - start);
    start = next;
  }
}

FUNCTION u32 fine_position(segment_rule rule, __local const u32* curve, item sample) {
  if (rule.method == BY_CURVE) return fine_position_on_curve(rule, curve, item_word(sample));
  return (u32)(place_in_cells(rule, item_word(sample)) >> (32 - FINE_BITS));
}

// Whether a rule puts the samples of one, four or sixteen buckets from this one on closer together than an
// even spread explains. The bound is 4.5 standard deviations of their distance, in Wilson and Hilferty's
// form.
FUNCTION bool is_dense_at(const partition_arguments* a, __local const item* samples, segment_rule rule,
                          __local const u32* curve, u32 bucket) {
  bool dense = false;
  for (u32 width = 1; width <= 16 && bucket + width <= 1u << a->bucket_bits; width *= 4) {
    const u32 first = bucket * a->oversampling;
    const u32 count = width * a->oversampling;
    const u32 distance =
        fine_position(rule, curve, samples[first + count - 1]) - fine_position(rule, curve, samples[first]);
    const float root = 1.0f - 1.5f / sqrt((float)count);
    dense |= (float)distance <= min(root * root * root, 0.75f) * (float)(width << FINE_BITS);
  }
  return dense;
}

// A bucket holds the words above the splitter before it, up to its own. Of several equal splitters the first
// is lowered by one, which gives that word the next bucket alone.
FUNCTION void write_splitter(const partition_arguments* a, __local const item* samples, u32 bucket,
                             __global bucket_rule* rules) {
  const u32 buckets = 1u << a->bucket_bits;
  const u32 count = sample_count(a);
  word splitter = item_word(samples[(bucket + 1) * a->oversampling - 1]);
  const u32 first = rank_of(samples, count, splitter, false) / a->oversampling;
  const u32 end = min(rank_of(samples, count, splitter, true) / a->oversampling, buckets - 1);
  const u32 owner = first + (splitter != 0);
  if (end > first + 1 && bucket < owner) --splitter;
  if (bucket >= owner && bucket < end) {
    rules[bucket].owner = owner;
    rules[bucket].sharers = end - owner;
  }
  // The tree's nodes, in order, are the splitters. The last bucket needs none, and fills the unused node 0.
  const u32 path = buckets + bucket + 1;
  rules[bucket + 1 < buckets ? path / (2 * (path & -path)) : 0].splitter = splitter;
}

// A thread takes a bucket. `curve` is shared memory for the cells.
FUNCTION void write_rule(const partition_arguments* a, __local const item* samples, __local u32* curve,
                         __global segment_rule* out, __local u32* spare) {
  const u32 bucket = thread_index();
  const word first_splitter = item_word(samples[a->oversampling - 1]);
  const bool one_key = first_splitter == item_word(samples[sample_count(a) - a->oversampling - 1]);
  const segment_rule by_range = divide_range(a, samples, BY_RANGE, 1u << a->bucket_bits);
  const bool range_fails = block_any(one_key || is_dense_at(a, samples, by_range, curve, bucket), spare);

  const bool tries_curve = range_fails && !one_key && a->curve_cells != 0;
  segment_rule rule = tries_curve ? divide_range(a, samples, BY_CURVE, a->curve_cells) : by_range;
  fit_curve(a, samples, rule, tries_curve ? a->curve_cells : 0, curve, curve_of(a, out));
  block_barrier();
  const bool both_fail =
      block_any(tries_curve ? is_dense_at(a, samples, rule, curve, bucket) : range_fails, spare);

  if (both_fail) {
    rule.method = one_key ? BY_ONE_KEY : BY_SPLITTERS;
    rule.low = first_splitter;
  }
  if (bucket == 0) *out = rule;
  if (bucket >> a->bucket_bits != 0) return;
  bucket_rules(out)[bucket].owner = bucket;
  bucket_rules(out)[bucket].sharers = 1;
  if (both_fail) write_splitter(a, samples, bucket, bucket_rules(out));
}
