// Writes the inverse from its entries, which are grouped into windows of 2^window_bits neighbouring
// positions; see unique.h. A block scatters the entries of one window in shared memory, and then writes them
// in order.

#pragma parameters ITEMS

#include "kernels/table/rows.cl"
#include "kernels/table/unique/unique.h"

#pragma instantiate "kernels/block/stripes.cl" with KEY_BYTES = 8

typedef struct {
  __global const void* lengths;
  __global const u64* entries;
  __global void* inverse_out;
} scatter_inverse_buffers;

FUNCTION void run(const scatter_inverse_arguments* a, scatter_inverse_buffers buffers, __local u32* exchange,
                  __local u32* window) {
  const u32 length = (u32)count_rows(a->rows, buffers.lengths), start = block_index() << a->window_bits;
  const u32 count = min(length - min(length, start), 1u << a->window_bits), tile = block_threads() * ITEMS;
  for (u32 first = 0; first < count; first += tile) {
    u64 entries[ITEMS];
    load_stripe(entries, buffers.entries + start + first, 1, min(count - first, tile));
    const stripe mine = stripe_of(min(count - first, tile));
    FOR_EACH_HELD(mine, UNROLL, window[(u32)entries[j] - start] = (u32)(entries[j] >> 32));
  }
  block_barrier();
  WRITE_NUMBERS(a->inverse_out, buffers.inverse_out, start, count, window[i]);
}
