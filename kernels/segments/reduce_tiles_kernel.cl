// A block reduces the pieces of one tile of the path, in a group of columns; see reduce.h. The columns lie
// one after the other among the leaves of a tree, so a piece of any length is one range of leaves.

#pragma parameters COMBINATION KEY_BYTES BYTES

#include "kernels/segments/summaries.cl"
#include "kernels/warp/warp.cl"

// Every `step`-th element from `first` on, while `row` is below `rows`; zeros from there.
FUNCTION void load_rows(word* values, __global const u8* first, i64 stride, u32 row, u32 step, u32 rows,
                        const int bytes) {
  const u32 left = rows - min(rows, row);
  UNROLL for (int j = 0; j < THREAD_ROWS; ++j, first += stride * step * bytes) {
    values[j] = j * step < left ? (word)bits_in(load_pack(first, bytes)) : 0;
  }
}

// The last of a thread's rows may lie beyond the tile.
FUNCTION void store_leaves(__local word* tree, const word* values, u32 leaf, u32 step, bool has_last) {
  if (step % TREE_RUN == 0) {
    __local word* slot = tree + tree_slot(leaf);
    UNROLL for (int j = 0; j + 1 < THREAD_ROWS; ++j, slot += tree_slot(step))* slot = values[j];
  } else {
    UNROLL for (int j = 0; j + 1 < THREAD_ROWS; ++j) tree[tree_slot(leaf + j * step)] = values[j];
  }
  if (has_last) tree[tree_slot(leaf + (THREAD_ROWS - 1) * step)] = values[THREAD_ROWS - 1];
}

typedef struct {
  __global const u8* x;
  __global const void* offsets;
  __global const void* mended;
  __global const u64* splits;
  __global word* pieces;
  __global void* out;
} reduce_tiles_buffers;

FUNCTION void run(const segment_reduce_arguments* a, reduce_tiles_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const u32 tile_length = a->path.tile_length, step = a->row_step, leaves = THREAD_ROWS * block_threads();
  __local word* tree = (__local word*)shared;
  __local u16* bounds =
      (__local u16*)(shared + lay_out_reduce_tiles(block_threads(), tile_length, KEY_BYTES).bounds);

  // Find the tile's offsets and rows. Rows before the first offset and after the last are in no segment.
  const thread_column mine = column_of_thread(&a->split);
  const rising_offsets rising =
      choose_offsets(&a->path, offsets_descend(&a->path, buffers.splits), buffers.offsets, buffers.mended);
  const u64 first_offset = buffers.splits[mine.tile], end_offset = buffers.splits[mine.tile + 1];
  const u64 first_row = (u64)mine.tile * tile_length - first_offset;
  const u32 cuts = (u32)(end_offset - first_offset);
  const bool is_outside = end_offset == 0 || first_offset > a->path.list.segments;
  const u32 rows = is_outside ? 0 : (u32)min((u64)(tile_length - cuts), a->path.list.keys - first_row);
  const bool works = mine.first_row < step;

  // Start to load the rows. If the block has a single dense column, each warp takes a stripe of it, which
  // makes the distances between a thread's loads constants.
  word values[THREAD_ROWS];
  const i64 stride = row_stride(&a->split, ROWS_IN);
  const bool striped = a->split.width == 1 && stride == 1 && a->element_bytes == KEY_BYTES;
  const u32 row = striped ? warp_index() * WARP * THREAD_ROWS + index_in_warp() : mine.first_row;
  const i64 from = mine.start.of[ROWS_IN] + (i64)(first_row + row) * stride;
  const u32 own_rows = works && mine.exists ? rows : 0;
  if (striped) {
    load_rows(values, buffers.x + from * KEY_BYTES, 1, row, WARP, own_rows, KEY_BYTES);
  } else if (a->element_bytes == KEY_BYTES || (KEY_BYTES == 8 && COMBINATION != ADD_INTEGERS)) {
    load_rows(values, buffers.x + from * KEY_BYTES, stride, row, step, own_rows, KEY_BYTES);
  } else if (COMBINATION == ADD_INTEGERS && a->element_bytes == 4) {
    load_rows(values, buffers.x + from * 4, stride, row, step, own_rows, 4);
  } else if (COMBINATION == ADD_FLOATS || a->element_bytes == 2) {
    load_rows(values, buffers.x + from * 2, stride, row, step, own_rows, 2);
  } else {
    load_rows(values, buffers.x + from, stride, row, step, own_rows, 1);
  }

  // Note where the pieces start and end, with two loads in flight while there are that many.
  ROLLED for (u32 cut = thread_index(); cut < cuts; cut += 2 * block_threads()) {
    const u32 other = cut + block_threads();
    if (other < cuts) {
      const u64 first = row_of_offset(&rising, first_offset + cut),
                second = row_of_offset(&rising, first_offset + other);
      bounds[cut + 1] = (u16)(first - first_row);
      bounds[other + 1] = (u16)(second - first_row);
    } else {
      bounds[cut + 1] = (u16)(row_of_offset(&rising, first_offset + cut) - first_row);
    }
  }
  if (thread_index() == 0) {
    bounds[0] = 0;
    bounds[cuts + 1] = (u16)rows;
  }

  // Build the tree.
  summarize(a, values, THREAD_ROWS);
  const u32 first_leaf = mine.in_group * tile_length;
  const u32 leaf_step = striped ? (u32)WARP : step;
  if (works)
    store_leaves(tree, values, first_leaf + row, leaf_step,
                 row + (THREAD_ROWS - 1) * leaf_step < tile_length);
  ROLLED for (u32 leaf = a->split.width * tile_length + thread_index(); leaf < leaves;
              leaf += block_threads()) {
    tree[tree_slot(leaf)] = 0;
  }
  build_tree(tree, leaves);

  // A thread reduces every `step`-th piece of its column. The tile's head and tail are left for
  // `join_pieces`.
  const i64 out_stride = row_stride(&a->split, ROWS_OUT);
  i64 to = mine.start.of[ROWS_OUT] + (i64)(first_offset + mine.first_row - 1) * out_stride;
  ROLLED for (u32 piece = mine.first_row; works && mine.exists && piece <= cuts;
              piece += step, to += step * out_stride) {
    const u32 low = bounds[piece], high = bounds[piece + 1];
    const word total = range_total(tree, leaves, first_leaf + low, first_leaf + high);
    if (piece == 0 || piece == cuts) {
      buffers.pieces[place_of_piece(a, mine.column, mine.tile, piece == cuts)] = total;
    } else {
      write_total(a, buffers.out, to, total, high - low);
    }
  }
}
