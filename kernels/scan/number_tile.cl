// Moves a tile of `cumsum` between elements of any type in global memory and numbers in shared memory.

#pragma parameters BYTES IS_FLOAT

#include "kernels/base/halves.cl"
#include "kernels/base/layout.cl"
#include "kernels/base/packs.cl"
#include "kernels/scan/cumsum.h"

typedef WORD_OF(BYTES) number_bits;

// The loads that a thread has in flight when it converts them.
enum { CONVERTED_AT_ONCE = 6 };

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

// The numbers in 16 bytes, which one access to shared memory moves.
enum { NUMBER_VECTOR = 16 / BYTES };

// How many such vectors the lane's part of the tile holds, or 0 if its stride or alignment rules them out.
FUNCTION u32 whole_vectors(const cumsum_arguments* a, tile_share mine, const int bytes) {
  const bool fits =
      mine.stride == 1 && a->pitch % NUMBER_VECTOR == 0 && is_aligned(mine.elements, NUMBER_VECTOR * bytes);
  return fits ? mine.count / NUMBER_VECTOR : 0;
}

// The share without its first vectors.
FUNCTION tile_share after_vectors(tile_share mine, u32 vectors) {
  mine.first += vectors * NUMBER_VECTOR;
  return mine;
}

FUNCTION number_bits number_of_element(number_bits bits, const u32 kind, const u32 bytes) {
  if (IS_FLOAT) return float_bits(kind == HALF_ELEMENTS ? from_half((u16)bits) : from_bfloat16((u16)bits));
  const number_bits sign = kind == SIGNED_ELEMENTS && bytes < BYTES ? (number_bits)1 << (8 * bytes - 1) : 0;
  return bytes == 1 && kind == BOOL_ELEMENTS ? bits != 0 : (bits ^ sign) - sign;
}

FUNCTION u64 element_of_number(number_bits bits, const u32 kind) {
  const float real = float_with_bits((u32)bits);
  if (IS_FLOAT) return kind == HALF_ELEMENTS ? to_half(real) : to_bfloat16(real);
  return kind == BOOL_ELEMENTS ? bits != 0 : bits;
}

// Loads and converts this thread's share of the first `count` groups of `length` neighbouring elements.
// `length` is 1 unless numbers have 4 bytes.
FUNCTION void load_groups(tile_share mine, u32 count, u32 team, const u32 kind, const int bytes,
                          const int length) {
  const i64 step = mine.stride * bytes * length;
  __global const u8* from = mine.elements + mine.first * step;
  ROLLED for (u32 i = mine.first; i < count; i += CONVERTED_AT_ONCE * team) {
    pack loaded[CONVERTED_AT_ONCE];
    UNROLL for (int j = 0; j < CONVERTED_AT_ONCE; ++j, from += team * step) {
      loaded[j] = i + j * team < count ? load_pack(from, bytes * length) : pack_of(0);
    }
    UNROLL for (int j = 0; j < CONVERTED_AT_ONCE; ++j) {
      pack numbers = pack_of(0);
      UNROLL for (int k = 0; k < length; ++k) {
        const number_bits bits = (number_bits)bits_in(element_at(loaded[j], k, bytes, length));
        append_element(&numbers, k, pack_of(number_of_element(bits, kind, bytes)), BYTES, length);
      }
      if (i + j * team < count)
        store_shared_pack((__local u8*)(mine.slots + (i + j * team) * length), numbers, BYTES * length);
    }
  }
}

FUNCTION void store_groups(tile_share mine, u32 count, u32 team, const u32 kind, const int bytes,
                           const int length) {
  const i64 step = mine.stride * bytes * length;
  __global u8* to = mine.elements + mine.first * step;
  for (u32 i = mine.first; i < count; i += team, to += team * step) {
    const pack numbers = load_shared_pack((__local const u8*)(mine.slots + i * length), BYTES * length);
    pack elements = pack_of(0);
    UNROLL for (int k = 0; k < length; ++k) {
      const number_bits bits = (number_bits)bits_in(element_at(numbers, k, BYTES, length));
      append_element(&elements, k, pack_of(element_of_number(bits, kind)), bytes, length);
    }
    store_pack(to, elements, bytes * length);
  }
}

FUNCTION void load_converted(const cumsum_arguments* a, tile_share mine, const u32 kind, const int bytes) {
  const u32 team = 1u << a->team_bits, vectors = BYTES == 4 && bytes <= 2 ? whole_vectors(a, mine, bytes) : 0;
  if (BYTES == 4 && bytes <= 2) load_groups(mine, vectors, team, kind, bytes, 4);
  load_groups(after_vectors(mine, vectors), mine.count, team, kind, bytes, 1);
}

FUNCTION void store_converted(const cumsum_arguments* a, tile_share mine, const u32 kind, const int bytes) {
  const u32 team = 1u << a->team_bits, vectors = BYTES == 4 ? whole_vectors(a, mine, bytes) : 0;
  if (BYTES == 4) store_groups(mine, vectors, team, kind, bytes, 4);
  store_groups(after_vectors(mine, vectors), mine.count, team, kind, bytes, 1);
}

// A barrier must follow.
FUNCTION void load_numbers(const cumsum_arguments* a, tile_share mine) {
  const u32 team = 1u << a->team_bits;
  if (needs_no_conversion(a->in)) {
    const u32 vectors = whole_vectors(a, mine, BYTES), first = after_vectors(mine, vectors).first;
    for (u32 i = mine.first; i < vectors; i += team) {
      FETCH((__local uint4*)mine.slots + i, (__global const uint4*)mine.elements + i);
    }
    __global const number_bits* from = (__global const number_bits*)mine.elements + first * mine.stride;
    for (u32 i = first; i < mine.count; i += team, from += team * mine.stride) FETCH(mine.slots + i, from);
    wait_for_fetches();
  } else if (IS_FLOAT) {
    if (BYTES == 4 && a->in.kind == HALF_ELEMENTS) load_converted(a, mine, HALF_ELEMENTS, 2);
    if (BYTES == 4 && a->in.kind != HALF_ELEMENTS) load_converted(a, mine, BFLOAT16_ELEMENTS, 2);
  } else {
    if (a->in.bytes == 1) load_converted(a, mine, a->in.kind, 1);
    if (a->in.bytes == 2) load_converted(a, mine, a->in.kind, 2);
    if (a->in.bytes > 2) load_converted(a, mine, a->in.kind, BYTES == 4 ? 8 : 4);
  }
}

FUNCTION void store_numbers(const cumsum_arguments* a, tile_share mine) {
  const u32 team = 1u << a->team_bits;
  if (needs_no_conversion(a->out)) {
    const u32 vectors = whole_vectors(a, mine, BYTES), first = after_vectors(mine, vectors).first;
    for (u32 i = mine.first; i < vectors; i += team) {
      ((__global uint4*)mine.elements)[i] = ((__local const uint4*)mine.slots)[i];
    }
    __global number_bits* to = (__global number_bits*)mine.elements + first * mine.stride;
    for (u32 i = first; i < mine.count; i += team, to += team * mine.stride) *to = mine.slots[i];
  } else if (IS_FLOAT) {
    if (BYTES == 4 && a->out.kind == HALF_ELEMENTS) store_converted(a, mine, HALF_ELEMENTS, 2);
    if (BYTES == 4 && a->out.kind != HALF_ELEMENTS) store_converted(a, mine, BFLOAT16_ELEMENTS, 2);
  } else {
    if (a->out.bytes == 1) store_converted(a, mine, a->out.kind, 1);
    if (a->out.bytes == 2) store_converted(a, mine, PLAIN_ELEMENTS, 2);
  }
}
