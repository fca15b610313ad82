// `reorder` for a CPU, by digit: one thread moves a whole chunk, in order.

#pragma parameters KEY_BYTES

#include "kernels/sort/lanes.cl"
#include "kernels/sort/partition/chunks.cl"

// Moves each key `i` of the chunk to its `place`, and runs `statement` to move the payload.
#define FOR_EACH_KEY(statement)                                                 \
  for (i64 i = (i64)mine.start; i < (i64)mine.start + mine.count; ++i) {        \
    const key_bits key = from.keys[i * from.key_stride];                        \
    const i64 place = cursors[word_of(&order, key) >> shift & (buckets - 1)]++; \
    if (to.keys) to.keys[place * to.key_stride] = key;                          \
    statement;                                                                  \
  }

typedef struct {
  __global key_bits* keys;
  __global u8* values;
  __global key_bits* keys_out;
  __global u8* payload_out;
  __global const chunk* chunks;
  __global const u64* counts;
  __global const u64* totals;
} serial_reorder_buffers;

FUNCTION void run(const partition_arguments* a, serial_reorder_buffers buffers, __local u32* exchange,
                  __local i64* cursors) {
  const chunk mine = find_chunk(a, buffers.chunks, block_index());
  if (mine.count == 0) return;
  const records from = lane_records(&a->operands, KEYS, mine.parent, buffers.keys, buffers.values);
  const records to = lane_records(&a->operands, KEYS_OUT, mine.parent, buffers.keys_out, buffers.payload_out);
  const key_order order = a->operands.order;
  const u32 buckets = 1u << a->bucket_bits;
  const u32 shift = a->digit_shift;

  u64 start = 0;
  for (u32 b = 0; b < buckets; ++b) {
    cursors[b] = (i64)(start + buffers.counts[entry_of(a, block_index(), b)]);
    start = buffers.totals[entry_of(a, mine.parent, b)];
  }

  if (!to.payload) {
    FOR_EACH_KEY((void)0);
  } else if (from.payload_bytes == to.payload_bytes) {
    WITH_WIDTH(to.payload_bytes,
               FOR_EACH_KEY(((__global element*)to.payload)[place * to.payload_stride] =
                                ((__global const element*)from.payload)[i * from.payload_stride]));
  } else {
    FOR_EACH_KEY(store_index(to.payload, place * to.payload_stride,
                             from.payload ? ((__global const u32*)from.payload)[i] : (u64)i,
                             to.payload_bytes));
  }
}
