// Sorts a sample of a segment, and chooses the segment's buckets from it. A block takes a segment, and also
// lists its chunks and clears its totals. Parameters: KEY_BYTES, ITEMS.

enum { STABLE = 0, AS_DOUBLE = 0 };

#include "rules.cl"
#include "tile_sort.cl"

// Samples come in neighbouring pairs, which share a memory access. Each pair lies at a scrambled place in its
// own part of the segment, so that no period can hide keys. `part` is in 2^-12 of a key.
FUNCTION u64 sampled_position(u32 i, u64 part, u64 length) {
  const u32 pair = i / 2;
  u32 scrambled = (pair + 1) * 0x9E3779B1u;
  scrambled = (scrambled ^ scrambled >> 15) * 0x85EBCA6Bu;
  scrambled = (scrambled ^ scrambled >> 13) * 0xC2B2AE35u;
  return min(((pair * part + mul_hi((u64)scrambled << 32, part)) >> 12) + i % 2, length - 1);
}

// Shared memory: a tile, and a word for each cell of the curve.
FUNCTION void run(const sample_arguments* a, __local u32* spare, __local u32* shared, __global key_bits* keys,
                  __global const u64* segment_ends, __global chunk* chunks, __global u8* rules,
                  __global u64* totals) {
  const u32 segment = block_index();
  const segment_extent whole = find_segment(a, segment_ends, segment);
  const span from = span_after(lane_span(&a->operands, KEYS, lane_of(a, segment), keys, 0), whole.start);
  const u64 length = whole.end - whole.start;
  const u32 count = sample_count(a);
  const u64 part = (length << 12) / (count / 2);
  const stripe mine = stripe_of(count);
  word words[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    const i64 position = (i64)sampled_position(index_of(mine, j), part, length);
    words[j] = holds(mine, j) && length != 0 ? from.keys[position * from.key_stride] : 0;
  }

  if (thread_index() >> a->bucket_bits == 0) totals[entry_of(a, segment, thread_index())] = 0;
  for (u32 i = thread_index(); chunks && i < whole.chunks; i += block_threads()) {
    chunks[whole.first_chunk + i] = chunk_of_segment(a, segment, whole.start, whole.end, i);
  }

  if (!a->reads_words) words_of(&a->operands.order, words, words, ITEMS);
  __local void* samples = shared + a->curve_cells;
  sort_tile(words, count, samples, spare);
  write_rule(a, (__local const item*)samples, shared, rule_of(a, rules, segment), spare);
}
