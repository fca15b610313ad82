// A block marks the rows of a tile, and counts those that are kept; see compact.h.

#include "kernels/base/packs.cl"
#include "kernels/segments/compact.h"

#pragma instantiate "kernels/block/scan.cl" as u64 with NUMBER = u64

// A tile has THREAD_MARKS parts, and each thread has one mark in each. The counts of all parts are scanned
// together, as fields of a u64.
enum { PART_BITS = 64 / THREAD_MARKS, PART_ONES = (1 << PART_BITS) - 1 };

// A bit for each row of a thread's marks, of which the first is `mark`.
FUNCTION void load_marks(u32* bits, const rank_rows_arguments* a, __global const u8* keep, u64 mark) {
  const u32 step = block_threads() * MARKED_ROWS;
  const u64 first = mark * MARKED_ROWS;
  if (a->stride == 1 && is_aligned(keep, 16) && first + (THREAD_MARKS - 1) * step + MARKED_ROWS <= a->rows) {
    UNROLL for (int j = 0; j < THREAD_MARKS; ++j) {
      __global const u8* bytes = keep + first + j * step;
      bits[j] = true_bytes(load_pack(bytes, 16), 16) | true_bytes(load_pack(bytes + 16, 16), 16) << 16;
    }
    return;
  }
  UNROLL for (int j = 0; j < THREAD_MARKS; ++j) {
    const u64 start = min(first + j * step, a->rows);
    const u32 count = (u32)min(a->rows - start, (u64)MARKED_ROWS);
    bits[j] = 0;
#pragma unroll 8
    for (u32 i = 0; i < count; ++i) bits[j] |= (u32)(keep[(i64)(start + i) * a->stride] != 0) << i;
  }
}

typedef struct {
  __global const u8* keep;
  __global u64* marks;
  __global u64* counts;
} rank_rows_buffers;

FUNCTION void run(const rank_rows_arguments* a, rank_rows_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  // Count the kept rows of each part.
  const u64 mark = (u64)block_index() * THREAD_MARKS * block_threads() + thread_index();
  u32 bits[THREAD_MARKS];
  load_marks(bits, a, buffers.keep, mark);
  u64 own = 0;
  UNROLL for (int j = 0; j < THREAD_MARKS; ++j) own |= (u64)popcount(bits[j]) << j * PART_BITS;
  const u64 earlier = block_exclusive_sum_u64(own, exchange), parts = block_sum_u64(own, exchange);

  // Write the marks.
  u32 total = 0;
  UNROLL for (int j = 0; j < THREAD_MARKS; ++j) {
    const u32 before = total + ((u32)(earlier >> j * PART_BITS) & PART_ONES);
    buffers.marks[mark + j * block_threads()] = upsample(before, bits[j]);
    total += (u32)(parts >> j * PART_BITS) & PART_ONES;
  }
  if (thread_index() == 0) buffers.counts[block_index()] = total;
}
