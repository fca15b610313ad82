// Writes the length of the last run that starts in each tile. That run ends at the first head of a later
// tile, or with the keys. A thread takes a tile.

#include "kernels/table/rows.cl"
#include "kernels/table/unique/unique.h"
#include "kernels/thread/bisect.cl"

typedef struct {
  __global const void* lengths;
  __global const tile_runs* tiles;
  __global void* counts_out;
} close_runs_buffers;

FUNCTION void run(const close_runs_arguments* a, close_runs_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const u64 length = count_rows(a->operands.rows, buffers.lengths);
  const u32 tiles = (u32)((length + a->tile_length - 1) / a->tile_length);
  const u32 index = block_index() * block_threads() + thread_index();
  if (index >= tiles) return;
  const tile_runs own = buffers.tiles[index];
  if (index != 0 && buffers.tiles[index - 1].runs_so_far == own.runs_so_far) return;

  // The next tile with a head is the first in which the number of runs grows.
  u32 next = index + 1;
  BISECT(u32, next, tiles, buffers.tiles[probe].runs_so_far == own.runs_so_far);
  const u64 end = next < tiles ? buffers.tiles[next].first_head : length;
  store_entry(a->operands.counts_out, buffers.counts_out, own.runs_so_far - 1, end - own.last_head);
}
