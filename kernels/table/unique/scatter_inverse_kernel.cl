// Writes the inverse: the number of each key's run, at the position that the key came from. The positions are
// a permutation, and come sorted by their upper bits. So the entries for each 2^window_bits neighbouring
// positions lie together, and a block scatters them in shared memory and then writes them in order.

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

FUNCTION void run(const scatter_inverse_arguments* a, scatter_inverse_buffers buffers, __local u32* exchange,
                  __local u32* window) {
  const u32 length = (u32)count_rows(a->rows, buffers.lengths), start = block_index() << a->window_bits;
  const u32 count = min(length - min(length, start), 1u << a->window_bits), tile = block_threads() * ITEMS;
  for (u32 first = 0; first < count; first += tile) {
    u32 positions[ITEMS];
    u32 numbers[ITEMS];
    load_stripe(positions, buffers.positions + start + first, 1, min(count - first, tile));
    load_stripe(numbers, buffers.numbers + start + first, 1, min(count - first, tile));
    const stripe mine = stripe_of(min(count - first, tile));
    FOR_EACH_HELD(mine, UNROLL, window[positions[j] - start] = numbers[j]);
  }
  block_barrier();
  WRITE_NUMBERS(a->inverse_out, buffers.inverse_out, start, count, window[i]);
}
