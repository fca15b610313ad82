// Copies a strided array, an element to a thread.

#include "copy.h"
#include "layout.cl"
#include "widths.cl"

FUNCTION void run(const copy_arguments* a, __local u32* spare, __local void* shared,
                  __global void* destination, __global const void* source) {
  const u64 index = (u64)block_index() * block_threads() + thread_index();
  if (index >= a->count) return;
  const offsets at = locate(&a->shape, 0, a->shape.rank, index);
  WITH_WIDTH(a->element_bytes,
             ((__global element*)destination)[at.of[0]] = ((__global const element*)source)[at.of[1]]);
}
