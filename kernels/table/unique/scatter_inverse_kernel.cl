// Writes the number of each key's run where the key came from. The positions come grouped by their upper
// bits, so the blocks that run at one time write a part of the inverse that fits the cache.

#pragma parameters ITEMS

#include "kernels/table/rows.cl"
#include "kernels/table/unique/unique.h"

#pragma instantiate "kernels/block/stripes.cl" with KEY_BYTES = 4

typedef struct {
  __global const void* lengths;
  __global const u32* positions;
  __global const u32* numbers;
  __global void* inverse_out;
} scatter_inverse_buffers;

FUNCTION void run(const unique_operands* a, scatter_inverse_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const u64 length = count_rows(a->rows, buffers.lengths);
  const u64 start = (u64)block_index() * block_threads() * ITEMS;
  if (start >= length) return;
  const u32 count = (u32)min(length - start, (u64)block_threads() * ITEMS);
  u32 positions[ITEMS];
  u32 numbers[ITEMS];
  load_stripe(positions, buffers.positions + start, 1, count);
  load_stripe(numbers, buffers.numbers + start, 1, count);
  const stripe mine = stripe_of(count);
  FOR_EACH_HELD(mine, UNROLL, store_entry(a->inverse_out, buffers.inverse_out, positions[j], numbers[j]));
}
