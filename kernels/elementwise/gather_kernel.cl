// Copies to each place of the output the element of the source that an index names.

#pragma parameters BYTES

#include "kernels/base/layout.cl"
#include "kernels/base/packs.cl"
#include "kernels/base/widths.cl"
#include "kernels/elementwise/gather.h"

typedef struct {
  __global u8* out;
  __global const void* indices;
  __global const u8* source;
} gather_buffers;

// The planner joins neighbours into wider elements, but cannot see where an application's OpenCL buffer
// starts. An element that is not aligned moves byte by byte.
FUNCTION void gather_bytes(const gather_arguments* a, gather_buffers buffers, u64 number) {
  const offsets at = locate(&a->shape, 0, a->shape.rank, number);
  const i64 index = load_index(buffers.indices, at.of[GATHER_INDICES], a->index_bytes);
  ROLLED for (int i = 0; i < BYTES; ++i) {
    buffers.out[at.of[GATHER_OUT] * BYTES + i] =
        (u64)index < a->source_length
            ? buffers.source[(at.of[GATHER_SOURCE] + index * a->source_stride) * BYTES + i]
            : (u8)a->fill;
  }
}

FUNCTION void gather_elements(const gather_arguments* a, gather_buffers buffers, u64 first) {
  // Load all the indices, and then all the elements, so that the loads of each kind overlap.
  i64 to[GATHERED_ITEMS], from[GATHERED_ITEMS], indices[GATHERED_ITEMS];
  UNROLL for (int j = 0; j < GATHERED_ITEMS; ++j) {
    const offsets at = locate(&a->shape, 0, a->shape.rank, min(first + j * block_threads(), a->count - 1));
    to[j] = at.of[GATHER_OUT];
    from[j] = at.of[GATHER_SOURCE];
    indices[j] = at.of[GATHER_INDICES];
  }
  if (a->index_bytes == 8) {
    UNROLL for (int j = 0; j < GATHERED_ITEMS; ++j) indices[j] = load_index(buffers.indices, indices[j], 8);
  } else {
    UNROLL for (int j = 0; j < GATHERED_ITEMS; ++j) indices[j] = load_index(buffers.indices, indices[j], 4);
  }
  pack elements[GATHERED_ITEMS];
  UNROLL for (int j = 0; j < GATHERED_ITEMS; ++j) {
    UNROLL for (int i = 0; i < 4; ++i) elements[j].limb[i] = a->fill;
    if ((u64)indices[j] < a->source_length) {
      elements[j] = load_pack(buffers.source + (from[j] + indices[j] * a->source_stride) * BYTES, BYTES);
    }
  }
  UNROLL for (int j = 0; j < GATHERED_ITEMS; ++j) {
    if (first + j * block_threads() < a->count) store_pack(buffers.out + to[j] * BYTES, elements[j], BYTES);
  }
}

FUNCTION void run(const gather_arguments* a, gather_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const u64 first = (u64)block_index() * block_threads() * GATHERED_ITEMS + thread_index();
  if (is_aligned(buffers.out, BYTES) && is_aligned(buffers.source, BYTES)) {
    gather_elements(a, buffers, first);
  } else {
    ROLLED for (int j = 0; j < GATHERED_ITEMS; ++j) {
      if (first + j * block_threads() < a->count) gather_bytes(a, buffers, first + j * block_threads());
    }
  }
}
