// Sorts a sample of a parent, and fits the parent's classifier to it. A block takes a parent, and also lists
// its chunks and clears its totals. Samples are bare words, as their order among equals does not matter.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/sort/lanes.cl"
#include "kernels/sort/oversize/jobs.cl"

#pragma instantiate "kernels/block/tile_sort.cl" with WITH_POSITIONS = 0, AS_DOUBLE = 0
#pragma instantiate "kernels/sort/partition/fit_classifier.cl" with WITH_POSITIONS = 0, AS_DOUBLE = 0

typedef struct {
  __global key_bits* keys;
  __global const u64* parent_ends;
  __global chunk* chunks;
  __global u8* classifiers;
  __global u64* totals;
  __global oversize_lists* oversize;
} sample_buffers;

FUNCTION void run(const sample_arguments* arguments, sample_buffers buffers, __local u32* exchange,
                  __local u32* shared) {
  const partition_arguments* a = &arguments->pass;

  // Read the sample.
  const u32 parent = block_index();
  const parent_extent whole = find_parent(a, buffers.parent_ends, parent);
  const records from =
      records_after(lane_records(&a->operands, KEYS, lane_of(a, parent), buffers.keys, 0), whole.start);
  const u64 length = whole.end - whole.start;
  const u32 count = sample_count(a);
  const u64 part = sampled_part(length, count);
  const stripe mine = stripe_of(count);
  word words[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    const i64 position = (i64)sampled_position(index_of(mine, j), part, length);
    words[j] = holds(mine, j) && length != 0 ? from.keys[position * from.key_stride] : 0;
  }

  // While it arrives, prepare the tables of the pass.
  if (thread_index() >> a->bucket_bits == 0) buffers.totals[entry_of(a, parent, thread_index())] = 0;
  for (u32 i = thread_index(); buffers.chunks && i < listed_chunks(a, parent, whole); i += block_threads()) {
    buffers.chunks[whole.first_chunk + i] = chunk_to_list(a, parent, whole, i);
  }
  if (buffers.oversize && parent == 0) clear_lists(buffers.oversize, arguments->limits);

  // Sort it, and fit the classifier.
  if (!a->reads_words) words_of(&a->operands.order, words, words, ITEMS);
  __local void* samples =
      (__local u8*)shared + lay_out_sample(block_threads(), ITEMS, KEY_BYTES, a->curve_cells).tile;
  sort_tile(words, count, samples, exchange);
  write_classifier(a, (__local const item*)samples, shared, classifier_of(a, buffers.classifiers, parent),
                   exchange);
}
