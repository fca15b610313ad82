// Counts the keys of a chunk by bucket.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/block/stripes.cl"
#include "kernels/sort/lanes.cl"
#include "kernels/sort/partition/classify.cl"

#pragma instantiate "kernels/block/scan.cl" as u32 with NUMBER = u32

typedef struct {
  __global key_bits* keys;
  __global const chunk* chunks;
  __global u8* classifiers;
  __global u64* counts;
  __global u32* tile_offsets;
  __global u64* totals;
} histogram_buffers;

enum { WAITS_ITSELF };

// Where tiles claim their offsets, it adds to the `totals`. Otherwise it writes the chunk's `counts`, and as
// `tile_offsets` how many of them come before each tile.
FUNCTION void run(const partition_arguments* a, histogram_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  // After the first pass's `sample`, the keys can be read before that launch ends.
  const bool reads_early = buffers.classifiers && !buffers.chunks;
  if (!reads_early) wait_for_previous_launch();
  // The chunks are taken from the last to the first, and `reorder` takes them the other way. So each starts
  // with the keys that the other has left in the cache.
  const u32 number = grid_blocks() - 1 - block_index();
  const chunk mine = find_chunk(a, buffers.chunks, number);
  if (mine.parent_start == UNUSED_CHUNK) return;
  const records from =
      records_after(lane_records(&a->operands, KEYS, lane_of(a, mine.parent), buffers.keys, 0), mine.start);
  const u32 buckets = 1u << a->bucket_bits;
  __local u32* counters = (__local u32*)shared;
  __local void* table = counters + histogram_counters(a->bucket_bits, a->chunk_bits);

  // The first tile's keys are on their way while the block prepares.
  word words[ITEMS];
  load_stripe(words, from.keys, from.key_stride, min(mine.count, a->tile));
  if (reads_early) wait_for_previous_launch();
  const classifier chosen = load_classifier(a, buffers.classifiers, mine.parent);
  fetch_table(a, buffers.classifiers, mine.parent, chosen.method, table);
  for (u32 i = thread_index(); i < buckets << a->chunk_bits; i += block_threads()) counters[i] = 0;
  wait_for_fetches();
  block_barrier();

  // Count tile after tile.
  __local u32* of_tile = counters;
  for (u32 first = 0; first < mine.count; first += a->tile, of_tile += buckets) {
    const u32 count = min(mine.count - first, a->tile);
    if (first != 0) load_stripe(words, records_after(from, first).keys, from.key_stride, count);
    if (!a->reads_words) words_of(&a->operands.order, words, words, ITEMS);
    u32 bucket[ITEMS];
    classify(a, chosen, table, words, bucket);
    const stripe held = stripe_of(count);
    FOR_EACH_HELD(held, UNROLL, atomic_inc(&of_tile[bucket[j]]));
  }
  block_barrier();

  // A thread adds up the tiles' counts of one bucket.
  const u32 bucket = thread_index();
  u32 count = 0;
  for (u32 tile = 0; tile < (u32)(bucket < buckets) << a->chunk_bits; ++tile) {
    if (tile != 0 && !a->claims)
      buffers.tile_offsets[entry_of(a, (number << a->chunk_bits) + tile, bucket)] = count;
    count += counters[tile * buckets + bucket];
  }
  const u32 before = block_exclusive_sum_u32(count, exchange);
  if (bucket < buckets && !a->claims) {
    buffers.counts[entry_of(a, number, bucket)] = counts_entry(count, before);
  } else if (bucket < buckets && before + count != 0) {
    atomic_add(&narrow_totals(a, buffers.totals, mine.parent)[bucket], before + count);
  }
}
