// Counts the keys of a chunk by bucket. Parameters: KEY_BYTES, ITEMS.

#include "buckets.cl"
#include "stripes.cl"

// Shared memory: a counter for each bucket of each tile, and the rule's table. Unless tiles claim their
// offsets, it writes the chunk's `counts`, and as `tile_offsets` how many of them come before each tile.
FUNCTION void run(const histogram_arguments* a, __local u32* spare, __local void* shared,
                  __global key_bits* keys, __global const chunk* chunks, __global u8* rules,
                  __global u64* counts, __global u32* tile_offsets, __global u64* totals) {
  const chunk mine = find_chunk(a, chunks, block_index());
  const span from = span_after(lane_span(&a->operands, KEYS, lane_of(a, mine.segment), keys, 0), mine.start);
  const u32 buckets = 1u << a->bucket_bits;
  __local u32* counters = (__local u32*)shared;
  __local void* table = counters + (buckets << a->chunk_bits);

  // The first tile's keys are on their way while the block prepares.
  word words[ITEMS];
  load_stripe(words, from.keys, from.key_stride, min(mine.count, a->tile));
  const segment_rule rule = load_rule(a, rules, mine.segment, table);
  for (u32 i = thread_index(); i < buckets << a->chunk_bits; i += block_threads()) counters[i] = 0;
  block_barrier();

  __local u32* of_tile = counters;
  for (u32 first = 0; first < mine.count; first += a->tile, of_tile += buckets) {
    const u32 count = min(mine.count - first, a->tile);
    if (first != 0) load_stripe(words, span_after(from, first).keys, from.key_stride, count);
    if (!a->reads_words) words_of(&a->operands.order, words, words, ITEMS);
    u32 bucket[ITEMS];
    classify(a, rule, table, words, bucket);
    const stripe held = stripe_of(count);
    FOR_EACH_HELD(held, UNROLL, atomic_inc(&of_tile[bucket[j]]));
  }
  block_barrier();

  const u32 bucket = thread_index();
  if (bucket >= buckets) return;
  u32 count = 0;
  for (u32 tile = 0; tile < 1u << a->chunk_bits; ++tile) {
    if (tile != 0 && !a->claims)
      tile_offsets[entry_of(a, (block_index() << a->chunk_bits) + tile, bucket)] = count;
    count += counters[tile * buckets + bucket];
  }
  if (!a->claims) {
    counts[entry_of(a, block_index(), bucket)] = count;
  } else if (count != 0) {
    atomic_add(&claim_words(a, totals, mine.segment, bucket)[0], count);
  }
}
