// `histogram` for a CPU, by digit: one thread counts a whole chunk.

#pragma parameters KEY_BYTES

#include "kernels/sort/lanes.cl"
#include "kernels/sort/partition/chunks.cl"

typedef struct {
  __global key_bits* keys;
  __global const chunk* chunks;
  __global u64* counts;
} serial_histogram_buffers;

FUNCTION void run(const partition_arguments* a, serial_histogram_buffers buffers, __local u32* exchange,
                  __local u32* counters) {
  const chunk mine = find_chunk(a, buffers.chunks, block_index());
  const records lane = lane_records(&a->operands, KEYS, mine.parent, buffers.keys, 0);
  const key_order order = a->operands.order;
  const u32 buckets = 1u << a->bucket_bits;
  const u32 shift = a->digit_shift;

  for (u32 b = 0; b < buckets; ++b) counters[b] = 0;
  for (i64 i = (i64)mine.start; i < (i64)mine.start + mine.count; ++i) {
    ++counters[word_of(&order, lane.keys[i * lane.key_stride]) >> shift & (buckets - 1)];
  }
  for (u32 b = 0, before = 0; b < buckets; before += counters[b++]) {
    buffers.counts[entry_of(a, block_index(), b)] = counts_entry(counters[b], before);
  }
}
