// Moves a tile of `cumsum` between elements of any type in global memory and numbers in shared memory.

#pragma parameters BYTES IS_FLOAT

#include "kernels/base/halves.cl"
#include "kernels/base/layout.cl"
#include "kernels/base/packs.cl"
#include "kernels/scan/cumsum.h"

typedef WORD_OF(BYTES) number_bits;

// The loads that a thread has in flight when it converts them.
enum { CONVERTED_AT_ONCE = IS_FLOAT ? 11 : 9 };

// The part of one lane of a tile that a thread moves: the elements from `first` on, a team's size apart.
typedef struct {
  __global u8* elements;  // the lane's first in the tile
  __local number_bits* slots;
  i64 stride;
  u32 first;
  u32 count;  // of the lane in the tile; 0 if the strip lacks the lane
} tile_share;

FUNCTION tile_share share_of_tile(const cumsum_arguments* a, const int operand, __global u8* elements,
                                  u64 first_lane, u64 start, u32 count, __local void* shared) {
  const cumsum_operand type = operand == CUMSUM_IN ? a->in : a->out;
  const u32 lane =
      type.across ? thread_index() & ((1u << a->strip_bits) - 1) : thread_index() >> a->team_bits;
  const i64 offset = locate_lane(&a->shape, min(first_lane + lane, a->lanes - 1)).of[operand];
  tile_share mine;
  mine.stride = a->shape.axis[0].stride[operand];
  mine.elements = elements + (offset + (i64)start * mine.stride) * type.bytes;
  mine.slots = (__local number_bits*)shared + lane * a->pitch;
  mine.first = type.across ? thread_index() >> a->strip_bits : thread_index() & ((1u << a->team_bits) - 1);
  mine.count = first_lane + lane < a->lanes ? count : 0;
  return mine;
}

// Whether the elements are the numbers' own bits.
FUNCTION bool needs_no_conversion(cumsum_operand type) {
  return type.bytes == BYTES && type.kind != BOOL_ELEMENTS;
}

// How many 16-byte vectors start the lane's part of the tile.
FUNCTION u32 whole_vectors(const cumsum_arguments* a, tile_share mine) {
  const bool fits = mine.stride == 1 && a->pitch * BYTES % 16 == 0 && is_aligned(mine.elements, 16);
  return fits ? mine.count / (16 / BYTES) : 0;
}

FUNCTION number_bits number_of_element(number_bits bits, const u32 kind, const u32 bytes) {
  float_or_bits real;
  real.value = kind == HALF_ELEMENTS ? from_half((u16)bits) : from_bfloat16((u16)bits);
  if (IS_FLOAT) return real.bits;
  const number_bits sign = kind == SIGNED_ELEMENTS && bytes < BYTES ? (number_bits)1 << (8 * bytes - 1) : 0;
  return bytes == 1 && kind == BOOL_ELEMENTS ? bits != 0 : (bits ^ sign) - sign;
}

FUNCTION u64 element_of_number(number_bits bits, const u32 kind) {
  float_or_bits real;
  real.bits = (u32)bits;
  if (IS_FLOAT) return kind == HALF_ELEMENTS ? to_half(real.value) : to_bfloat16(real.value);
  return kind == BOOL_ELEMENTS ? bits != 0 : bits;
}

FUNCTION void load_converted(tile_share mine, u32 team, const u32 kind, const int bytes) {
  __global const u8* from = mine.elements + mine.first * mine.stride * bytes;
  ROLLED for (u32 i = mine.first; i < mine.count; i += CONVERTED_AT_ONCE * team) {
    number_bits loaded[CONVERTED_AT_ONCE];
    UNROLL for (int j = 0; j < CONVERTED_AT_ONCE; ++j, from += team * mine.stride * bytes) {
      loaded[j] = i + j * team < mine.count ? (number_bits)bits_in(load_pack(from, bytes)) : 0;
    }
    UNROLL for (int j = 0; j < CONVERTED_AT_ONCE; ++j) {
      if (i + j * team < mine.count) mine.slots[i + j * team] = number_of_element(loaded[j], kind, bytes);
    }
  }
}

FUNCTION void store_converted(tile_share mine, u32 team, const u32 kind, const int bytes) {
  __global u8* to = mine.elements + mine.first * mine.stride * bytes;
  for (u32 i = mine.first; i < mine.count; i += team, to += team * mine.stride * bytes) {
    store_pack(to, pack_of(element_of_number(mine.slots[i], kind)), bytes);
  }
}

// A barrier must follow.
FUNCTION void load_numbers(const cumsum_arguments* a, tile_share mine) {
  const u32 team = 1u << a->team_bits;
  if (needs_no_conversion(a->in)) {
    const u32 vectors = whole_vectors(a, mine), first = vectors * (16 / BYTES) + mine.first;
    for (u32 i = mine.first; i < vectors; i += team) {
      FETCH((__local uint4*)mine.slots + i, (__global const uint4*)mine.elements + i);
    }
    __global const number_bits* from = (__global const number_bits*)mine.elements + first * mine.stride;
    for (u32 i = first; i < mine.count; i += team, from += team * mine.stride) FETCH(mine.slots + i, from);
    wait_for_fetches();
  } else if (IS_FLOAT) {
    if (BYTES == 4 && a->in.kind == HALF_ELEMENTS) load_converted(mine, team, HALF_ELEMENTS, 2);
    if (BYTES == 4 && a->in.kind != HALF_ELEMENTS) load_converted(mine, team, BFLOAT16_ELEMENTS, 2);
  } else {
    if (a->in.bytes == 1) load_converted(mine, team, a->in.kind, 1);
    if (a->in.bytes == 2) load_converted(mine, team, a->in.kind, 2);
    if (a->in.bytes > 2) load_converted(mine, team, a->in.kind, BYTES == 4 ? 8 : 4);
  }
}

FUNCTION void store_numbers(const cumsum_arguments* a, tile_share mine) {
  const u32 team = 1u << a->team_bits;
  if (needs_no_conversion(a->out)) {
    const u32 vectors = whole_vectors(a, mine), first = vectors * (16 / BYTES) + mine.first;
    for (u32 i = mine.first; i < vectors; i += team) {
      ((__global uint4*)mine.elements)[i] = ((__local const uint4*)mine.slots)[i];
    }
    __global number_bits* to = (__global number_bits*)mine.elements + first * mine.stride;
    for (u32 i = first; i < mine.count; i += team, to += team * mine.stride) *to = mine.slots[i];
  } else if (IS_FLOAT) {
    if (BYTES == 4 && a->out.kind == HALF_ELEMENTS) store_converted(mine, team, HALF_ELEMENTS, 2);
    if (BYTES == 4 && a->out.kind != HALF_ELEMENTS) store_converted(mine, team, BFLOAT16_ELEMENTS, 2);
  } else {
    if (a->out.bytes == 1) store_converted(mine, team, a->out.kind, 1);
    if (a->out.bytes == 2) store_converted(mine, team, PLAIN_ELEMENTS, 2);
  }
}
