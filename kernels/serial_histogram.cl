// `histogram` for a CPU, by digit: one thread counts a whole chunk. Parameter: KEY_BYTES.

#include "chunks.cl"
#include "spans.cl"

FUNCTION void run(const serial_histogram_arguments* a, __local u32* spare, __local u32* counters,
                  __global key_bits* keys, __global u64* counts) {
  const chunk mine = find_chunk(a, 0, block_index());
  const span lane = lane_span(&a->operands, KEYS, mine.segment, keys, 0);
  const key_order order = a->operands.order;
  const u32 buckets = 1u << a->bucket_bits;
  const u32 shift = a->digit_shift;

  for (u32 b = 0; b < buckets; ++b) counters[b] = 0;
  for (i64 i = (i64)mine.start; i < (i64)mine.start + mine.count; ++i) {
    ++counters[word_of(&order, lane.keys[i * lane.key_stride]) >> shift & (buckets - 1)];
  }
  for (u32 b = 0; b < buckets; ++b) counts[entry_of(a, block_index(), b)] = counters[b];
}
