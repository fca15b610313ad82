// What the three kernels of the counting sort share. Keys have 1 or 2 bytes, and KEYS_PER_WORD of them fill a
// u32.

#pragma parameters KEY_BYTES

#include "kernels/sort/counting/counting.h"
#include "kernels/sort/lanes.cl"

enum { BINS = 1 << 8 * KEY_BYTES, KEYS_PER_WORD = 4 / KEY_BYTES, KEYS_PER_VECTOR = 16 / KEY_BYTES };

// A part of a lane: `head` single keys, then whole aligned 16-byte vectors, then single keys again.
typedef struct {
  u32 head;
  u32 vectors;
} vector_split;

// Only a dense lane has vectors.
FUNCTION vector_split split_into_vectors(records part, u32 count) {
  vector_split split = {count, 0};
  if (part.key_stride == 1) {
    split.head = min(count, (0u - (u32)(size_t)part.keys) % 16 / KEY_BYTES);
    split.vectors = (count - split.head) / KEYS_PER_VECTOR;
  }
  return split;
}

FUNCTION u32 single_keys(vector_split split, u32 count) { return count - split.vectors * KEYS_PER_VECTOR; }

// The place in the part of the i-th key that is in no vector.
FUNCTION u32 single_key_place(vector_split split, u32 i) {
  return i < split.head ? i : i + split.vectors * KEYS_PER_VECTOR;
}
