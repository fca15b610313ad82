// Sorts a lane, or a bucket that partitioning left of one, on the chip. It has no loop over tiles, which
// would cost more registers than there are.

#pragma parameters KEY_BYTES WITH_POSITIONS ITEMS AS_DOUBLE

#include "kernels/block/tile_io.cl"
#include "kernels/block/tile_sort.cl"
#include "kernels/sort/lanes.cl"
#include "kernels/sort/on_chip/buckets.cl"

typedef struct {
  __global key_bits* keys;
  __global u8* values;
  __global key_bits* keys_out;
  __global u8* payload_out;
  __global const u64* bucket_ends;
  __global const u64* lane_ends;
} block_sort_buffers;

// With buckets, `keys` and `values` are what the last pass wrote: words unless WITH_POSITIONS. Only keys of 4
// bytes or more are ever partitioned by samples.
FUNCTION void run(const block_sort_arguments* a, block_sort_buffers buffers, __local u32* exchange,
                  __local void* tile) {
  const sort_operands* operands = &a->operands;

  // Find the keys of this block.
  const bool has_buckets = KEY_BYTES >= 4 && SPECIALIZED(HAS_BUCKETS, buffers.bucket_ends != 0);
  const u32 lane = has_buckets ? bucket_of_block() >> a->bucket_bits : block_index();
  key_span mine = {0, operands->shape.axis[0].extent};
  if (has_buckets) mine = keys_of_block(a, buffers.bucket_ends, block_threads() * ITEMS);
  if (!has_buckets && buffers.lane_ends) mine.length = buffers.lane_ends[lane];
  if (mine.length == 0) return;

  // Load, sort and store them as one tile.
  records from = records_after(lane_records(operands, KEYS, lane, buffers.keys, buffers.values), mine.start);
  const u32 count = (u32)mine.length;
  word words[ITEMS];
  const bool lossy =
      load_tile(&operands->order, !WITH_POSITIONS && has_buckets, words, from, count, exchange);

  sort_tile(words, count, tile, exchange);

  from = records_after(lane_records(operands, KEYS, afresh(lane), buffers.keys, buffers.values), mine.start);
  store_tile(&operands->order, lossy, tile, count, from,
             records_after(lane_records(operands, KEYS_OUT, lane, buffers.keys_out, buffers.payload_out),
                           mine.start));
}
