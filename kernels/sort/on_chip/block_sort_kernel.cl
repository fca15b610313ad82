// Sorts a lane, or a bucket that partitioning left of one, on the chip. It has no loop over tiles, which
// would cost more registers than there are. Blocks that have no such tile finish the oversize buckets
// together.

#pragma parameters KEY_BYTES WITH_POSITIONS ITEMS AS_DOUBLE

#include "kernels/block/tile_io.cl"
#include "kernels/block/tile_sort.cl"
#include "kernels/sort/lanes.cl"
#include "kernels/sort/on_chip/block_sort.h"
#include "kernels/sort/oversize/merge_tiles.cl"
#include "kernels/sort/partition/chunks.cl"

typedef struct {
  __global key_bits* keys;
  __global u8* values;
  __global key_bits* keys_out;
  __global u8* payload_out;
  __global const u64* bucket_ends;
  __global key_bits* other_keys;
  __global u8* other_values;
  __global oversize_lists* oversize;
} block_sort_buffers;

// With buckets, `keys` and `values` are what the last pass wrote: words unless WITH_POSITIONS. `other_keys`
// and `other_values` are laid out alike, and free. Only keys of 4 bytes or more are ever partitioned by
// samples.
FUNCTION void run(const block_sort_arguments* a, block_sort_buffers buffers, __local u32* exchange,
                  __local void* tile) {
  const sort_operands* operands = &a->operands;
  const u32 capacity = block_threads() * ITEMS;

  // Find the keys of this block.
  const u32 lane = block_index() >> a->bucket_bits;
  u64 start = 0;
  u64 length = operands->shape.axis[0].extent;
  const bool has_buckets = KEY_BYTES >= 4 && SPECIALIZED(HAS_BUCKETS, buffers.bucket_ends != 0);
  if (has_buckets && block_index() < a->bucket_blocks) {
    // Of two buckets that fit one tile, the first one's block takes both.
    const u32 first = block_index() & ~1u;
    const bool second = block_index() != first;
    const u64 middle = buffers.bucket_ends[first];
    const u64 end = buffers.bucket_ends[first + 1];
    start = bucket_start(buffers.bucket_ends, a->bucket_bits, first);
    const u64 second_start = a->joins_buckets && end - start <= capacity ? end : middle;
    length = second ? end - second_start : second_start - start;
    if (second) start = second_start;
  }
  if (length == 0) return;

  // Where they exceed a tile, join the blocks that finish such buckets.
  if (has_buckets && (length > capacity || block_index() >= a->bucket_blocks)) {
    const bucket_places at = {buffers.keys,     buffers.values,      buffers.other_keys, buffers.other_values,
                              buffers.keys_out, buffers.payload_out, a->starts_odd};
    run_tile_jobs(operands, at, buffers.oversize, a->levels, tile, exchange);
    return;
  }

  // Load, sort and store them as one tile.
  records from = records_after(lane_records(operands, KEYS, lane, buffers.keys, buffers.values), start);
  const u32 count = (u32)length;
  word words[ITEMS];
  const bool lossy =
      load_tile(&operands->order, !WITH_POSITIONS && has_buckets, words, from, count, exchange);

  sort_tile(words, count, tile, exchange);

  from = records_after(lane_records(operands, KEYS, afresh(lane), buffers.keys, buffers.values), start);
  store_tile(
      &operands->order, lossy, tile, count, from,
      records_after(lane_records(operands, KEYS_OUT, lane, buffers.keys_out, buffers.payload_out), start));
}
