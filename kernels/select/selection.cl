// Reading a lane and writing its result, for every top-k kernel.

#pragma parameters KEY_BYTES

#include "kernels/base/layout.cl"
#include "kernels/base/widths.cl"
#include "kernels/order/key_order.cl"
#include "kernels/select/top_k.h"

// A lane's keys, or the chunk of them that one block works on. If it is `masked`, only the keys whose
// byte of `valid` is not 0 count.
typedef struct {
  __global const key_bits* keys;
  i64 stride;
  u32 length;
  bool masked;
  __global const u8* valid;
  i64 valid_stride;
} lane_chunk;

typedef struct {
  __global const key_bits* keys;
  __global const void* values;
  __global key_bits* keys_out;
  __global void* payload_out;
} selection_memory;

FUNCTION u32 bit_width(word value) { return 8 * sizeof(word) - (u32)clz(value); }

FUNCTION u64 length_of_lane(const selection* s, __global const i32* lengths, u64 lane) {
  const u64 extent = s->shape.axis[0].extent;
  return s->has_lengths ? min(extent, (u64)max(lengths[locate_extra(s->lengths, lane, 0)], 0)) : extent;
}

// How much of [start, start + most) lies within a lane of this length.
FUNCTION u32 length_of_chunk(u64 length, u64 start, u32 most) {
  return (u32)min(length - min(length, start), (u64)most);
}

FUNCTION lane_chunk chunk_of_lane(const selection* s, __global const key_bits* keys, offsets lane, u64 length,
                                  u64 start, u32 most) {
  const i64 stride = s->shape.axis[0].stride[TOP_K_KEYS];
  const lane_chunk chunk = {keys + lane.of[TOP_K_KEYS] + (i64)start * stride, stride,
                            length_of_chunk(length, start, most)};
  return chunk;
}

// Gives a chunk the call's mask, if that has one.
FUNCTION void mask_chunk(lane_chunk* chunk, const selection* s, __global const u8* valid, u64 lane,
                         u64 start) {
  chunk->masked = s->has_valid;
  chunk->valid = valid + locate_extra(s->valid, lane, start);
  chunk->valid_stride = s->valid.stride;
}

FUNCTION bool is_valid(const lane_chunk* chunk, u32 position) {
  return !chunk->masked || chunk->valid[(i64)position * chunk->valid_stride] != 0;
}

// Bit j is `is_valid` of `first + j * step`, or anything beyond the end of the chunk, which is not empty.
FUNCTION u32 valid_bits(const lane_chunk* chunk, u32 first, u32 step, const int count) {
  u32 bits = 0;
  if (!chunk->masked) return ~bits;
  UNROLL for (int j = 0; j < count; ++j) {
    bits |= (u32)is_valid(chunk, min(first + j * step, chunk->length - 1)) << j;
  }
  return bits;
}

FUNCTION word key_in(const lane_chunk* chunk, u32 position) {
  return chunk->keys[(i64)position * chunk->stride];
}

FUNCTION i64 offset_in_lane(const selection* s, offsets lane, int operand, u64 position) {
  return lane.of[operand] + (i64)position * s->shape.axis[0].stride[operand];
}

// The key whose word is `sorted`. Only the zeros, the NaNs and bools can share a word, so only they are read
// again from `source`.
FUNCTION word key_behind(const key_order* order, word sorted, __global const key_bits* source) {
  if (trues_tie(order)) return *source;
  if (kind_of_order(order) != ORDER_FLOAT_VALUES) return key_of(order, sorted);
  if (sorted == KEY_SIGN || sorted == (word)order->nan_word) return *source;
  return float_value_key(order, sorted);
}

// Fills a slot of the outputs from the key at `position` of the lane, whose word is `sorted`.
FUNCTION void write_slot(const selection* s, const selection_memory* in, offsets lane, u64 slot, word sorted,
                         u64 position) {
  const i64 to = offset_in_lane(s, lane, TOP_K_PAYLOAD_OUT, slot);
  if (s->has_keys_out) {
    in->keys_out[offset_in_lane(s, lane, TOP_K_KEYS_OUT, slot)] =
        (key_bits)key_behind(&s->order, sorted, in->keys + offset_in_lane(s, lane, TOP_K_KEYS, position));
  }
  if (s->payload == PAYLOAD_POSITIONS) {
    store_index(in->payload_out, to, position, s->payload_bytes);
  } else {
    const i64 from = offset_in_lane(s, lane, TOP_K_VALUES, position);
    WITH_WIDTH(s->payload_bytes,
               ((__global element*)in->payload_out)[to] = ((__global const element*)in->values)[from]);
  }
}

// Fills a slot for which the lane has no key left.
FUNCTION void pad_slot(const selection* s, const selection_memory* in, offsets lane, u64 slot) {
  const i64 to = offset_in_lane(s, lane, TOP_K_PAYLOAD_OUT, slot);
  if (s->has_keys_out) in->keys_out[offset_in_lane(s, lane, TOP_K_KEYS_OUT, slot)] = (key_bits)s->padding_key;
  if (s->payload == PAYLOAD_VALUES) {
    __global u8* value = (__global u8*)in->payload_out + to * s->payload_bytes;
    ROLLED for (u32 i = 0; i < s->payload_bytes; ++i) value[i] = s->padding_byte;
  } else {
    store_index(in->payload_out, to, ~(u64)0, s->payload_bytes);
  }
}
