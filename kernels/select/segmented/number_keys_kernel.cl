// Writes the number of each key: its position, with the top bit set if the key is not valid.

#include "kernels/base/widths.cl"
#include "kernels/select/segmented/segment_top_k.h"

typedef struct {
  __global const u8* valid;
  __global void* numbers;
} number_keys_buffers;

FUNCTION void run(const sorted_segments_arguments* a, number_keys_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const u64 position = (u64)block_index() * block_threads() + thread_index();
  if (position >= a->offsets.keys) return;
  const bool dropped = a->select.has_valid && buffers.valid[(i64)position * a->select.valid_stride] == 0;
  store_index(buffers.numbers, position, position | (u64)dropped << (8 * a->number_bytes - 1),
              a->number_bytes);
}
