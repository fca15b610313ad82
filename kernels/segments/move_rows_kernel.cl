// Moves the kept rows to their places, and writes their count; see compact.h. The last tile has all its marks
// too, with clear bits beyond the last row, so no row needs a bounds check.

#pragma parameters BYTES

#include "kernels/base/packs.cl"
#include "kernels/base/widths.cl"
#include "kernels/segments/columns.cl"
#include "kernels/segments/compact.h"

typedef struct {
  __global const u8* x;
  __global const u64* marks;
  __global const u64* kept_through;  // by the end of each tile
  __global u8* out;
  __global void* count_out;
} move_rows_buffers;

FUNCTION void run(const move_rows_arguments* a, move_rows_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  if (block_index() == 0 && thread_index() == 0) {
    store_index(buffers.count_out, 0, buffers.kept_through[a->tiles - 1], a->count_bytes);
  }
  const thread_column mine = column_of_thread(&a->split);
  if (!mine.exists || mine.first_row >= a->row_step) return;

  // Find each row's place among those that its tile keeps, and how many of those the output has room for.
  const u64 first_row = (u64)mine.tile * a->row_step * MOVED_ROWS + mine.first_row;
  const u64 tile = first_row >> a->tile_shift;
  const u64 before = tile == 0 ? 0 : buffers.kept_through[tile - 1];
  __global const u64* marks = buffers.marks + first_row / MARKED_ROWS;
  u32 places[MOVED_ROWS];
  UNROLL for (int j = 0; j < MOVED_ROWS; ++j) {
    const u32 row = (u32)first_row % MARKED_ROWS + j * a->row_step;
    const u64 mark = marks[row / MARKED_ROWS];
    const u32 through = (u32)mark << (~row % MARKED_ROWS);
    places[j] = (i32)through < 0 ? (u32)(mark >> 32) + popcount(through) - 1 : ~0u;
  }
  const u32 room = (u32)min(a->capacity - min(a->capacity, before), (u64)~0u);

  // Load all, and then store them.
  const i64 from_stride = row_stride(&a->split, ROWS_IN) * BYTES,
            to_stride = row_stride(&a->split, ROWS_OUT) * BYTES;
  __global const u8* from = buffers.x + mine.start.of[ROWS_IN] * BYTES + (i64)first_row * from_stride;
  pack elements[MOVED_ROWS];
  UNROLL for (int j = 0; j < MOVED_ROWS; ++j, from += a->row_step * from_stride) {
    elements[j] = places[j] < room ? load_pack(from, BYTES) : pack_of(0);
  }
  __global u8* to = buffers.out + mine.start.of[ROWS_OUT] * BYTES + (i64)before * to_stride;
  UNROLL for (int j = 0; j < MOVED_ROWS; ++j) {
    if (places[j] < room) store_pack(to + places[j] * to_stride, elements[j], BYTES);
  }
}
