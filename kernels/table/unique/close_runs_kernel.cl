// Writes the length of the last run that starts in each tile, whose end only a later tile may know. A thread
// takes one such run.

#include "kernels/table/rows.cl"
#include "kernels/table/unique/unique.h"

typedef struct {
  __global const u64* open_runs;
  __global void* counts_out;
} close_runs_buffers;

FUNCTION void run(const flat_operand* a, close_runs_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const u32 index = block_index() * block_threads() + thread_index();
  if (index >= buffers.open_runs[0]) return;
  const open_run own = ((__global const open_run*)(buffers.open_runs + 1))[index];
  store_entry(*a, buffers.counts_out, own.number, own.end - own.head);
}
