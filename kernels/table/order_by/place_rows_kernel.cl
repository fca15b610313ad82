// Writes the rows that a round has sorted to their slots of the output. For the first round, which has no
// list of slots, it also fills the output beyond the table's length with -1.

#include "kernels/table/order_by/order_by.h"
#include "kernels/table/rows.cl"

typedef struct {
  __global const void* lengths;
  __global const u32* sorted_rows;  // null if the sort wrote the output itself
  __global const u32* slots;
  __global void* indices_out;
} place_rows_buffers;

FUNCTION void run(const place_rows_arguments* a, place_rows_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const u32 count = (u32)count_rows(a->rows, buffers.lengths), size = (u32)a->indices_out.size;
  const u32 first = block_index() * block_threads() + thread_index(), step = grid_blocks() * block_threads();
  // Slots ascend, so the slot of row i is at least i, and the rows from the output's size on can be skipped.
  for (u32 i = first; buffers.sorted_rows && i < min(count, size); i += step)
    store_entry(a->indices_out, buffers.indices_out, buffers.slots ? buffers.slots[i] : i,
                buffers.sorted_rows[i]);
  for (u32 i = count + first; !buffers.slots && i < size; i += step)
    store_entry(a->indices_out, buffers.indices_out, i, ~(u64)0);
}
