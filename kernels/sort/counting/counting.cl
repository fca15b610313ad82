// What the three kernels of the counting sort share. Keys have 1 or 2 bytes, and KEYS_PER_WORD of them fill a
// u32.

#pragma parameters KEY_BYTES

#include "kernels/base/packs.cl"
#include "kernels/sort/counting/counting.h"
#include "kernels/sort/lanes.cl"

enum { BINS = 1 << 8 * KEY_BYTES, KEYS_PER_WORD = 4 / KEY_BYTES, KEYS_PER_VECTOR = 16 / KEY_BYTES };

FUNCTION vector_split split_part(records part, u32 count) {
  return split_into_vectors((__global const u8*)part.keys, count, part.key_stride == 1, KEY_BYTES);
}
