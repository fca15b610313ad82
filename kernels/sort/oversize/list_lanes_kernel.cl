// Lets `oversize_radix` sort whole lanes. It copies them to where that kernel expects buckets, and lists each
// as one; see oversize.h. A thread copies a key.

#pragma parameters KEY_BYTES

#include "kernels/sort/lanes.cl"
#include "kernels/sort/oversize/jobs.cl"

typedef struct {
  __global key_bits* keys;
  __global u8* values;
  __global key_bits* keys_out;
  __global u8* payload_out;
  __global oversize_lists* oversize;
} list_lanes_buffers;

FUNCTION void list_lanes(const list_lanes_arguments* a, __global oversize_lists* lists) {
  const u64 length = a->operands.shape.axis[0].extent;
  const u32 count = stretches_of(length, a->limits.least_stretch, a->limits.most_stretches);
  const u32 parts = grid_blocks() / a->lane_blocks * count;
  clear_lists(lists, a->limits);
  if (thread_index() == 0) {
    lists->stretches.parts = parts;
    lists->stretches.levels = MAX_LEVELS;
  }
  // There is no list of tiles, so that of the stretches lies in its place.
  ROLLED for (u32 i = thread_index(); i < parts; i += block_threads()) {
    const oversize_part part = {0, length, i / count, i % count, count, 0};
    tile_parts(lists)[i] = part;
  }
}

FUNCTION void run(const list_lanes_arguments* a, list_lanes_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  if (block_index() == 0) list_lanes(a, buffers.oversize);
  const u32 lane = block_index() / a->lane_blocks;
  const u32 position = block_index() % a->lane_blocks * block_threads() + thread_index();
  if (position >= a->operands.shape.axis[0].extent) return;
  const records from =
      records_after(lane_records(&a->operands, KEYS, lane, buffers.keys, buffers.values), position);
  const records to = lane_records(&a->operands, KEYS_OUT, lane, buffers.keys_out, buffers.payload_out);
  const key_bits key = *from.keys;
  if (from.payload) {
    WITH_WIDTH(from.payload_bytes,
               ((__global element*)to.payload)[position] = *(__global element*)from.payload);
  } else if (to.payload) {
    ((__global u32*)to.payload)[position] = position;
  }
  to.keys[position] = key;
}
