// One thread sorts a batch of tiles, each a lane or a part of one.

#pragma parameters KEY_BYTES

#include "kernels/sort/lanes.cl"
#include "kernels/sort/serial/moves.cl"
#include "kernels/sort/serial/serial_sort.h"

typedef struct {
  __global key_bits* keys;
  __global u8* values;
  __global key_bits* keys_out;
  __global u8* payload_out;
  __global const u64* lane_ends;
} serial_tiles_buffers;

FUNCTION void run(const serial_tiles_arguments* a, serial_tiles_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const ordering_room room = ordering_room_in(shared, a->room);
  const u64 first_tile = (u64)block_index() * a->batch, end = min(first_tile + a->batch, a->tiles);
  ROLLED for (u64 tile = first_tile; tile < end; ++tile) {
    const u64 lane = tile >> a->tile_bits, first = (tile - (lane << a->tile_bits)) * a->tile;
    const u64 length = buffers.lane_ends ? buffers.lane_ends[lane] : a->operands.shape.axis[0].extent;
    if (first >= length) continue;
    sort_range(&a->operands.order, lane_records(&a->operands, KEYS, lane, buffers.keys, buffers.values),
               lane_records(&a->operands, KEYS_OUT, lane, buffers.keys_out, buffers.payload_out), first,
               (u32)min((u64)a->tile, length - first), room);
  }
}
