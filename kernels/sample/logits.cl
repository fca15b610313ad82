// Loads a lane's logits, and turns them into items, whose order is that of the tokens' ranks. A logit has
// BYTES bytes, and BFLOAT tells bfloat16 from half.

#pragma parameters BYTES BFLOAT

#include "kernels/base/halves.cl"
#include "kernels/base/passing.cl"
#include "kernels/sample/crew.cl"
#include "kernels/sample/weights.cl"

typedef struct {
  __global const u8* first;
  u32 length;
  bool is_in_quads;  // whether the lane is whole, aligned quads, each of which one access can load
} logit_lane;

FUNCTION logit_lane logits_at(const vocabulary* tokens, __global const u8* logits, i64 offset) {
  logit_lane lane;
  lane.first = logits + offset * BYTES;
  lane.length = tokens->length;
  lane.is_in_quads = is_aligned(lane.first, QUAD * BYTES) && lane.length % QUAD == 0;
  return lane;
}

// This position lies beyond every lane, so it loads nothing.
enum { BEYOND_LANES = 1 << 24 };

// Loads a quad logit by logit. Those from index `valid` on read as NaN.
FUNCTION pack fetch_ragged_quad(__global const u8* first, i32 valid) {
  pack quad = pack_of(0);
  UNROLL for (int j = 0; j < QUAD; ++j) {
    append_element(&quad, j, j < valid ? load_pack(first + j * BYTES, BYTES) : pack_of(~0u), BYTES, QUAD);
  }
  return quad;
}

// Loads the quad that lies `offset` into each of `count` slices. Positions beyond the lane's end read as NaN.
FUNCTION void fetch_quads(const logit_lane* lane, const u32* slices, u32 offset, pack* quads,
                          const int count) {
  const pack nans = {{~0u, ~0u, ~0u, ~0u}};
  __global const u8* first = lane->first + offset * BYTES;
  const i32 length = (i32)lane->length - (i32)offset;
  if (lane->is_in_quads) {
    UNROLL for (int i = 0; i < count; ++i) {
      quads[i] = nans;
      if ((i32)slices[i] < length) quads[i] = load_pack(first + (u64)slices[i] * BYTES, QUAD * BYTES);
    }
    return;
  }
  UNROLL for (int i = 0; i < count; ++i) {
    quads[i] = fetch_ragged_quad(first + (u64)slices[i] * BYTES, length - (i32)slices[i]);
  }
}

// Loads a thread's quad of each of `count` groups that follow each other, from its place in the first.
FUNCTION void fetch_from_groups(const logit_lane* lane, u32 position, pack* quads, const int count,
                                const bool in_passing) {
  __global const u8* first = lane->first + position * BYTES;
  const i32 valid = (i32)lane->length - (i32)position;
  if (lane->is_in_quads && valid > (count - 1) * GROUP_TOKENS) {
    UNROLL for (int i = 0; i < count; ++i) {
      __global const u8* from = first + i * GROUP_TOKENS * BYTES;
      quads[i] = in_passing ? load_in_passing(from, QUAD * BYTES) : load_pack(from, QUAD * BYTES);
    }
    return;
  }
  UNROLL for (int i = 0; i < count; ++i) {
    quads[i] = fetch_ragged_quad(first + i * GROUP_TOKENS * BYTES, valid - i * GROUP_TOKENS);
  }
}

// Prefetches the BATCH_QUADS groups that start at this one.
FUNCTION void prefetch_groups(const logit_lane* lane, u32 group) {
  const u32 offset = index_in_crew() * (128 / BYTES), position = group * GROUP_TOKENS + offset;
  if (offset < BATCH_QUADS * GROUP_TOKENS && position < lane->length)
    prefetch_line(lane->first + position * BYTES);
}

FUNCTION float widen_logit(pack bits) {
  if (BYTES == 4) return float_with_bits(bits.limb[0]);
  return BFLOAT ? from_bfloat16((u16)bits.limb[0]) : from_half((u16)bits.limb[0]);
}

FUNCTION void widen_quad(pack quad, float* logits) {
  UNROLL for (int j = 0; j < QUAD; ++j) logits[j] = widen_logit(element_at(quad, j, BYTES, QUAD));
}

FUNCTION float logit_in(const logit_lane* lane, u32 position) {
  return widen_logit(load_pack(lane->first + position * BYTES, BYTES));
}

// An item has a logit's word in its high bits and the position in its low ones, so items are in the order of
// the ranks and never tie. It leaves out the word's low bits that a 16-bit logit never sets, which saves some
// rounds.
typedef struct {
  u32 clear_bits;
  u32 position_bits;
} item_format;

FUNCTION item_format format_of(const vocabulary* tokens) {
  item_format format;
  format.clear_bits = BYTES == 4 ? 0 : BFLOAT ? 16 : 13;
  format.position_bits = 32 - clz((tokens->length - 1) | (GROUP_TOKENS - 1));
  return format;
}

FUNCTION u64 token_item(item_format format, u32 from_top, u32 position) {
  return (u64)(from_top >> format.clear_bits) * (1u << format.position_bits) + position;
}

FUNCTION u32 token_word(item_format format, u64 token) {
  return (u32)(token >> format.position_bits) << format.clear_bits;
}

FUNCTION u32 token_position(item_format format, u64 token) {
  return (u32)token & ((1u << format.position_bits) - 1);
}

// The first item whose word is not below this one, and the last whose word is not above it.
FUNCTION u64 first_item_from(item_format format, u32 from_top) {
  return token_item(format, from_top + ((1u << format.clear_bits) - 1), 0);
}

FUNCTION u64 last_item_through(item_format format, u32 from_top) {
  return token_item(format, from_top, (1u << format.position_bits) - 1);
}

// This lies behind every item.
#define NO_ITEM (~(u64)0)

// Fills up the last quad of a list of items, whose capacity is whole quads. The whole block calls this.
FUNCTION void pad_list(__global u64* list, u32 count, u32 capacity) {
  if (count < capacity && thread_index() < (0 - count) % QUAD) list[count + thread_index()] = NO_ITEM;
}
