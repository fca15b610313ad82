// A thread writes the mark of 32 rows: a bit for each that is kept and, above those, how many rows its tile
// keeps before them. A block is a tile; see compact.h.

#include "kernels/base/packs.cl"
#include "kernels/segments/compact.h"

#pragma instantiate "kernels/block/scan.cl" as u32 with NUMBER = u32

FUNCTION u32 kept_rows(__global const u8* keep, i64 stride, u32 count) {
  if (count == MARKED_ROWS && stride == 1) {
    const pack low = load_vector(keep, 1, 1, 16), high = load_vector(keep + 16, 1, 1, 16);
    return true_bytes(low, 16) | true_bytes(high, 16) << 16;
  }
  u32 bits = 0;
  for (u32 j = 0; j < count; ++j) bits |= (u32)(keep[j * stride] != 0) << j;
  return bits;
}

typedef struct {
  __global const u8* keep;
  __global u64* marks;
  __global u64* counts;
} rank_rows_buffers;

FUNCTION void run(const rank_rows_arguments* a, rank_rows_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const u64 mark = (u64)block_index() * block_threads() + thread_index();
  const u64 first = min(mark * MARKED_ROWS, a->rows);
  const u32 bits = kept_rows(buffers.keep + (i64)first * a->stride, a->stride,
                             (u32)min(a->rows - first, (u64)MARKED_ROWS));
  const u32 before = block_exclusive_sum_u32(popcount(bits), exchange);
  buffers.marks[mark] = upsample(before, bits);
  if (thread_index() == block_threads() - 1) buffers.counts[block_index()] = before + popcount(bits);
}
