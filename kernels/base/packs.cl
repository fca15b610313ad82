// A pack is up to 16 bytes in registers: one element, or a vector of `length` neighbours that one instruction
// moves. `bytes`, the size of an element or of a whole access, and `length` are constants wherever these
// functions are inlined.

#include "kernels/base/packs.h"

typedef struct {
  u32 limb[4];
} pack;

FUNCTION pack pack_of(u64 bits) {
  const pack made = {{(u32)bits, (u32)(bits >> 32), 0, 0}};
  return made;
}

FUNCTION u64 bits_in(pack element) { return (u64)element.limb[1] << 32 | element.limb[0]; }

// OpenCL C has no pointer that serves both address spaces. An address must be a multiple of `bytes`.
#define LANESORT_PACK_ACCESS(space, load, store)                               \
  FUNCTION pack load(space const u8* from, const int bytes) {                  \
    if (bytes == 1) return pack_of(*from);                                     \
    if (bytes == 2) return pack_of(*(space const u16*)from);                   \
    if (bytes == 4) return pack_of(*(space const u32*)from);                   \
    if (bytes == 8) return pack_of(*(space const u64*)from);                   \
    const uint4 limbs = *(space const uint4*)from;                             \
    const pack loaded = {{limbs.x, limbs.y, limbs.z, limbs.w}};                \
    return loaded;                                                             \
  }                                                                            \
  FUNCTION void store(space u8* to, pack value, const int bytes) {             \
    uint4 limbs;                                                               \
    limbs.x = value.limb[0], limbs.y = value.limb[1], limbs.z = value.limb[2]; \
    limbs.w = value.limb[3];                                                   \
    if (bytes == 1) *to = (u8)limbs.x;                                         \
    if (bytes == 2) *(space u16*)to = (u16)limbs.x;                            \
    if (bytes == 4) *(space u32*)to = limbs.x;                                 \
    if (bytes == 8) *(space u64*)to = bits_in(value);                          \
    if (bytes == 16) *(space uint4*)to = limbs;                                \
  }
LANESORT_PACK_ACCESS(__global, load_pack, store_pack)
LANESORT_PACK_ACCESS(__local, load_shared_pack, store_shared_pack)
#undef LANESORT_PACK_ACCESS

// The bits of one element. Where a pack holds several elements, none is wider than a 32-bit limb.
FUNCTION u32 element_mask(const int bytes) { return bytes == 1 ? 0xFFu : bytes == 2 ? 0xFFFFu : ~0u; }

FUNCTION pack element_at(pack elements, const int j, const int bytes, const int length) {
  if (length == 1) return elements;
  return pack_of(elements.limb[j * bytes / 4] >> (j * bytes % 4 * 8) & element_mask(bytes));
}

// Elements are appended in order, to a pack that starts as zeros.
FUNCTION void append_element(pack* elements, const int j, pack element, const int bytes, const int length) {
  if (length == 1) {
    *elements = element;
  } else {
    elements->limb[j * bytes / 4] |= (element.limb[0] & element_mask(bytes)) << (j * bytes % 4 * 8);
  }
}

// A vector of copies of one element.
FUNCTION pack repeated(pack element, const int bytes) {
  const u32 limb = element.limb[0] * (~0u / element_mask(bytes));
  const pack copies = {{limb, limb, limb, limb}};
  return copies;
}

// Bit j says whether byte j of a pack of bytes is not 0. The product gathers the top bits of a limb's bytes.
FUNCTION u32 true_bytes(pack bytes, const int length) {
  u32 bits = 0;
  UNROLL for (int i = 0; 4 * i < length; ++i) {
    const u32 tops = (((bytes.limb[i] & 0x7F7F7F7Fu) + 0x7F7F7F7Fu) | bytes.limb[i]) & 0x80808080u;
    bits |= tops * 0x00204081u >> 28 << 4 * i;
  }
  return bits;
}

FUNCTION bool is_aligned(__global const u8* address, const int bytes) {
  return ((u32)(size_t)address & (u32)(bytes - 1)) == 0;
}

// Some elements in a row, as `head` single ones, then whole aligned vectors of 16 bytes, then single ones
// again.
typedef struct {
  u32 head;
  u32 vectors;
  u32 in_vectors;  // the elements that those hold
  u32 singles;     // and all others
} vector_split;

// Elements that are not `dense` make no vectors.
FUNCTION vector_split split_into_vectors(__global const u8* first, u32 count, bool dense, const int bytes) {
  const u32 head = min(count, (0u - (u32)(size_t)first) % 16 / bytes);
  const u32 vectors = dense ? (count - head) / (16 / bytes) : 0;
  const vector_split split = {head, vectors, vectors * (16 / bytes), count - vectors * (16 / bytes)};
  return split;
}

// The place in the row of the i-th element that is in no vector.
FUNCTION u32 place_of_single(vector_split split, u32 i) { return i < split.head ? i : i + split.in_vectors; }

// Loads elements that lie `stride` apart, one by one. The vector may cross the end of a row: its elements
// from index `before_jump` on then lie `jump` elements further.
FUNCTION pack gather_vector(__global const u8* first, i32 stride, u32 before_jump, i32 jump, const int bytes,
                            const int length) {
  pack gathered = pack_of(0);
  UNROLL for (int j = 0; j < length; ++j) {
    const i32 at = (i32)((u32)j * (u32)stride + ((u32)j < before_jump ? 0 : (u32)jump));
    append_element(&gathered, j, load_pack(first + (i64)at * bytes, bytes), bytes, length);
  }
  return gathered;
}

// Loads 16 bytes of 8- or 16-bit elements from any address, and touches no others. Three aligned limbs lie
// within them, and the elements before and after those make a fourth.
FUNCTION pack load_unaligned(__global const u8* first, const int bytes) {
  const u32 head = (0u - (u32)(size_t)first) % 4;
  __global const u32* const limbs = (__global const u32*)(first + head);
  u32 ends = 0;
  UNROLL for (int j = 0; j < 4; j += bytes) {
    ends |= load_pack(first + (j + bytes < 4 && (u32)j < head ? j : 12 + j), bytes).limb[0] << 8 * j;
  }
  const u32 before = (1u << 8 * head) - 1;
  const pack loaded = {{limbs[0] << 8 * head | (ends & before),
                        (u32)(upsample(limbs[1], limbs[0]) << 8 * head >> 32),
                        (u32)(upsample(limbs[2], limbs[1]) << 8 * head >> 32),
                        (u32)((u64)limbs[2] << 8 * head >> 32) | (ends & ~before)}};
  return loaded;
}

// As `gather_vector`, in as few accesses as can be.
FUNCTION pack load_broken_vector(__global const u8* first, i32 stride, u32 before_jump, i32 jump,
                                 const int bytes, const int length) {
  if (length == 1 || (stride == 1 && jump == 0 && is_aligned(first, length * bytes))) {
    return load_pack(first, length * bytes);
  }
  if (stride == 1 && jump == 0 && bytes < 4 && length * bytes == 16) return load_unaligned(first, bytes);
  if (stride == 0 && jump == 0) return repeated(load_pack(first, bytes), bytes);
  return gather_vector(first, stride, before_jump, jump, bytes, length);
}

FUNCTION pack load_vector(__global const u8* first, i32 stride, const int bytes, const int length) {
  return load_broken_vector(first, stride, 0, 0, bytes, length);
}

// Planners align what they can, but they cannot see where an application's OpenCL buffer starts.
FUNCTION void store_vector(__global u8* first, pack elements, const int bytes, const int length) {
  if (length == 1 || is_aligned(first, length * bytes)) {
    store_pack(first, elements, length * bytes);
  } else {
    UNROLL for (int j = 0; j < length; ++j) {
      store_pack(first + j * bytes, element_at(elements, j, bytes, length), bytes);
    }
  }
}
