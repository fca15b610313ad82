// Writes the row of each sorted numbered key to the output; see order_by.h.

#include "kernels/table/order_by/order_by.h"
#include "kernels/table/rows.cl"

typedef struct {
  __global const row_scales* scales;
  __global const u64* numbered;
  __global void* indices_out;
} take_rows_buffers;

FUNCTION void run(const take_rows_arguments* a, take_rows_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const u32 count = (u32)buffers.scales->fitting, tile = block_threads() * ROW_BATCH;
  const u32 mask = (1u << a->row_bits) - 1;
  for (u32 first = block_index() * tile + thread_index(); first < count; first += grid_blocks() * tile) {
    u32 rows[ROW_BATCH];
    UNROLL for (int j = 0; j < ROW_BATCH; ++j) {
      rows[j] = (u32)buffers.numbered[min(first + j * block_threads(), count - 1)] & mask;
    }
    UNROLL for (int j = 0; j < ROW_BATCH; ++j) {
      const u32 slot = first + j * block_threads();
      if (slot < count) store_entry(a->indices_out, buffers.indices_out, slot, rows[j]);
    }
  }
}
