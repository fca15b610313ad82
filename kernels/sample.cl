// Chooses the buckets of a segment from a sorted sample of it: equal parts of its range where the sample is
// spread evenly, as those are cheapest to compute, and else splitters. A block takes a segment. Parameters:
// KEY_BYTES, ITEMS.

enum { STABLE = 0 };

#include "buckets.cl"
#include "tile_sort.cl"

// Sample i comes from a scrambled place in the i-th part of the segment, so that no period can hide keys.
FUNCTION u64 sampled_position(u32 i, u64 part) {
  u32 scrambled = (i + 1) * 0x9E3779B1u;
  scrambled = (scrambled ^ scrambled >> 15) * 0x85EBCA6Bu;
  scrambled = (scrambled ^ scrambled >> 13) * 0xC2B2AE35u;
  return (i * part + mul_hi((u64)scrambled << 32, part)) >> 12;
}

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

// Whether the samples of one, four or sixteen buckets from this one on lie closer together than an even
// spread explains. The bound is 4.5 standard deviations of their distance, in Wilson and Hilferty's form.
FUNCTION bool is_dense_at(const partition_arguments* a, __local const item* samples, linear_map map,
                          u32 bucket) {
  bool dense = false;
  for (u32 width = 1; width <= 16 && bucket + width <= 1u << a->bucket_bits; width *= 4) {
    const u32 first = bucket * a->oversampling;
    const u32 count = width * a->oversampling;
    const u32 distance = bin_of(map, stretched(map, item_word(samples[first + count - 1]))) -
                         bin_of(map, stretched(map, item_word(samples[first])));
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
  const u32 count = buckets * a->oversampling;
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

FUNCTION void run(const sample_arguments* a, __local u32* spare, __local item* samples,
                  __global key_bits* keys, __global const u64* segment_ends, __global chunk* chunks,
                  __global u8* rules, __global u64* totals) {
  const u32 segment = block_index();
  const segment_extent whole = find_segment(a, segment_ends, segment);
  for (u32 i = thread_index(); chunks && i < whole.chunks; i += block_threads()) {
    chunks[whole.first_chunk + i] = chunk_of_segment(a, segment, whole.start, whole.end, i);
  }

  const span from = span_after(lane_span(&a->operands, KEYS, lane_of(a, segment), keys, 0), whole.start);
  const u32 count = (u32)a->oversampling << a->bucket_bits;
  const u64 part = ((whole.end - whole.start) << 12) / count;

  const stripe mine = stripe_of(count);
  word words[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    const i64 position = (i64)sampled_position(index_of(mine, j), part);
    words[j] = holds(mine, j) && whole.end > whole.start ? from.keys[position * from.key_stride] : 0;
  }
  if (!a->reads_words) words_of(&a->operands.order, words, words, ITEMS);
  sort_tile(words, count, samples, spare);

  const word low = item_word(samples[0]);
  const word high = item_word(samples[count - 1]);
  const linear_map map = make_linear_map(low, high + (low == high), 1u << (a->bucket_bits + FINE_BITS));
  const u32 bucket = thread_index();
  const bool has_bucket = bucket >> a->bucket_bits == 0;
  const bool uneven = block_any(low == high || (has_bucket && is_dense_at(a, samples, map, bucket)), spare);

  __global segment_rule* rule = rule_of(a, rules, segment);
  if (bucket == 0) {
    const word first_splitter = item_word(samples[a->oversampling - 1]);
    const bool one_key = uneven && first_splitter == item_word(samples[count - a->oversampling - 1]);
    rule->low = one_key ? first_splitter : low;
    rule->high = high;
    rule->shift = map.shift;
    rule->multiplier = map.multiplier;
    rule->method = one_key ? BY_ONE_KEY : uneven ? BY_SPLITTERS : BY_RANGE;
  }
  if (!has_bucket) return;
  totals[entry_of(a, segment, bucket)] = 0;
  __global bucket_rule* entry = bucket_rules(rule) + bucket;
  entry->owner = bucket;
  entry->sharers = 1;
  if (uneven) {
    write_splitter(a, samples, bucket, bucket_rules(rule));
  } else {
    entry->splitter = 0;
  }
}
