// Sorts a few short lanes. A thread takes one key, and counts the keys of its lane that come before it. That
// is more work than a network's, but it has few steps and little code to fetch.

#pragma parameters KEY_BYTES

#include "kernels/sort/lanes.cl"
#include "kernels/sort/on_chip/rank_sort.h"

#pragma instantiate "kernels/order/items.cl" with WITH_POSITIONS = 1, AS_DOUBLE = 0

typedef struct {
  __global key_bits* keys;
  __global u8* values;
  __global key_bits* keys_out;
  __global u8* payload_out;
  __global const u64* lane_ends;
} rank_sort_buffers;

FUNCTION u32 count_lesser(__local const item* items, u32 count, item mine) {
  u32 lesser = 0;
  for (u32 first = 0; first < count; first += RANKED_BATCH) {
    UNROLL for (int j = 0; j < RANKED_BATCH; ++j) lesser += item_less(read_item(items + first + j), mine);
  }
  return lesser;
}

FUNCTION void run(const rank_sort_arguments* a, rank_sort_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const sort_operands* operands = &a->operands;
  const u32 team = quotient(thread_index(), a->by_team), position = thread_index() - team * a->team;
  const u32 lane = block_index() * a->block_lanes + team;
  const bool has_lane = team < a->block_lanes && lane < a->lanes;
  const u32 length = !has_lane           ? 0
                     : buffers.lane_ends ? (u32)buffers.lane_ends[lane]
                                         : (u32)operands->shape.axis[0].extent;
  const offsets start = locate_lane(&operands->shape, lane);
  const i64* stride = operands->shape.axis[0].stride;
  __local item* items =
      (__local item*)(shared + lay_out_rank_sort(block_threads(), KEY_BYTES, operands->value_bytes).items) +
      team * (a->team + 1);

  // All of a lane is read before any of it is written, so the sort may be in place.
  key_bits key = 0;
  item mine = last_item();
  if (position < length) {
    key = buffers.keys[start.of[KEYS] + position * stride[KEYS]];
    if (buffers.values) {
      const i64 from = start.of[VALUES] + position * stride[VALUES];
      WITH_WIDTH(operands->value_bytes,
                 ((__local element*)shared)[thread_index()] = ((__global element*)buffers.values)[from]);
    }
    mine = make_item(word_of(&operands->order, key), position);
  }
  if (has_lane) items[position] = mine;
  block_barrier_global();

  if (position < length) {
    const u32 rank = count_lesser(items, length, mine);
    if (buffers.keys_out) buffers.keys_out[start.of[KEYS_OUT] + rank * stride[KEYS_OUT]] = key;
    const i64 to = start.of[PAYLOAD_OUT] + rank * stride[PAYLOAD_OUT];
    if (buffers.values) {
      WITH_WIDTH(operands->value_bytes,
                 ((__global element*)buffers.payload_out)[to] = ((__local element*)shared)[thread_index()]);
    } else if (buffers.payload_out) {
      store_index(buffers.payload_out, to, position, operands->payload_bytes);
    }
  }
}
