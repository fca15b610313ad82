// Counts the keys of a chunk by bucket. Parameters: KEY_BYTES, ITEMS.

#include "buckets.cl"
#include "stripes.cl"

// Shared memory: a word and a counter for each bucket.
FUNCTION void run(const histogram_arguments* a, __local u32* spare, __local word* tree,
                  __global key_bits* keys, __global const u64* segment_ends, __global u8* rules,
                  __global u64* counts, __global u64* totals) {
  const chunk mine = block_chunk(a, segment_ends);
  const span lane = lane_span(&a->operands, KEYS, mine.lane, keys, 0);
  const bool has_bucket = thread_index() >> a->bucket_bits == 0;
  __local u32* counters = (__local u32*)(tree + (1u << a->bucket_bits));
  const classifier buckets = load_classifier(a, rules, mine.segment, tree);
  if (has_bucket) counters[thread_index()] = 0;
  block_barrier();

  const u32 tile = block_threads() * ITEMS;
  for (u64 first = mine.start; first < mine.end; first += tile) {
    const u32 count = (u32)min(mine.end - first, (u64)tile);
    word words[ITEMS];
    load_stripe(words, span_after(lane, first).keys, lane.key_stride, count);
    if (!a->reads_words) words_of(&a->operands.order, words, words, ITEMS);
    u32 bucket[ITEMS];
    classify(a, buckets, tree, words, bucket);
    const stripe held = stripe_of(count);
    FOR_EACH_HELD(held, atomic_inc(&counters[bucket[j]]));
  }
  block_barrier();

  if (!has_bucket) return;
  const u32 count = counters[thread_index()];
  // Claims are for lanes whose totals fit their low halves.
  __global u32* total = (__global u32*)&totals[entry_of(a, mine.segment, thread_index())];
  counts[entry_of(a, block_index(), thread_index())] =
      a->claims && count != 0 ? atomic_add(total, count) : count;
}
