// One thread sorts a batch of short lanes that lie one after the other without gaps. It loads and moves many
// of them at once, as that takes longer to start than to do for one.

#pragma parameters KEY_BYTES

#include "kernels/sort/lanes.cl"
#include "kernels/sort/serial/moves.cl"
#include "kernels/sort/serial/serial_sort.h"

typedef struct {
  __global key_bits* keys;
  __global u8* values;
  __global key_bits* keys_out;
  __global u8* payload_out;
} serial_short_lanes_buffers;

FUNCTION void run(const serial_tiles_arguments* a, serial_short_lanes_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const ordering_room room = ordering_room_in(shared, a->room);
  const u32 length = (u32)a->operands.shape.axis[0].extent, at_once = a->tile / length;
  const u64 first_lane = (u64)block_index() * a->batch, end = min(first_lane + a->batch, a->tiles);
  ROLLED for (u64 lane = first_lane; lane < end; lane += at_once) {
    const records from = lane_records(&a->operands, KEYS, lane, buffers.keys, buffers.values);
    records to = lane_records(&a->operands, KEYS_OUT, lane, buffers.keys_out, buffers.payload_out);
    const two_ranges all = {0, 0, (u32)min((u64)at_once, end - lane) * length, 0};
    load_range(&a->operands.order, from, 0, all.count, room.words);
    ROLLED for (u32 start = 0; start < all.count; start += length) {
      order_by_ranks(room.words, start, length, room.order);
    }

    // An index counts from the start of its own lane.
    if (to.payload && !from.payload) {
      const divisor by_length = a->operands.shape.axis[0].by_extent;
      ROLLED for (u32 i = 0; i < all.count; ++i) {
        const u32 source = room.order[i];
        store_index(to.payload, i, source - quotient(source, by_length) * length, to.payload_bytes);
      }
      to.payload = 0;
    }
    move_in_order(from, all, room.order, to, room.words);
  }
}
