// Each block writes whether an offset of its share is below the one before; see offsets.h.

#include "block.cl"
#include "offsets.cl"

FUNCTION void run(const find_descents_arguments* a, __local u32* spare, __local void* shared,
                  __global const void* offsets, __global u32* descents) {
  const bool found = block_any(sees_descent(a, offsets), spare);
  if (thread_index() == 0) descents[block_index()] = found;
}
