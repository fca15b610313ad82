// A block reduces the pieces of one tile of the path, in a group of columns; see reduce.h. The columns lie
// one after the other among the leaves of a tree, so a piece of any length is one range of leaves.

#pragma parameters COMBINATION KEY_BYTES BYTES

#include "kernels/base/hints.cl"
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

// Stores a thread's summaries among the leaves. The last of them may lie beyond the tile.
FUNCTION void store_leaves(__local word* tree, const word* values, u32 leaf, u32 step, bool has_last) {
  if (step % TREE_RUN == 0) {
    __local word* slot = tree + tree_slot(leaf);
    UNROLL for (int j = 0; j + 1 < THREAD_ROWS; ++j, slot += tree_slot(step))* slot = values[j];
    if (has_last) *slot = values[THREAD_ROWS - 1];
  } else {
    UNROLL for (int j = 0; j + 1 < THREAD_ROWS; ++j) tree[tree_slot(leaf + j * step)] = values[j];
    if (has_last) tree[tree_slot(leaf + (THREAD_ROWS - 1) * step)] = values[THREAD_ROWS - 1];
  }
}

// Writes the rows of a tile's offsets, counted from its first row. Dense 32-bit offsets have several loads in
// flight, at constant distances.
FUNCTION void note_bounds(__local u16* bounds, const rising_offsets* rising, u64 first_offset, u32 cuts,
                          u32 first_row) {
  enum { IN_FLIGHT = 4 };
  const u32 threads = block_threads(), most = (u32)min(rising->list.keys, (u64)~0u);
  const u32 dense = rising->list.bytes == 4 && rising->list.stride == 1 ? cuts / WARP * WARP : 0;
  ROLLED for (u32 cut = warp_index() * WARP * IN_FLIGHT + index_in_warp(); cut < dense;
              cut += IN_FLIGHT * threads) {
    __global const i32* from = (__global const i32*)rising->entries + first_offset + cut;
    const u32 left = dense - cut;
    i32 found[IN_FLIGHT];
    UNROLL for (int j = 0; j < IN_FLIGHT; ++j) found[j] = j * WARP < left ? from[j * WARP] : 0;
    UNROLL for (int j = 0; j < IN_FLIGHT; ++j) {
      if (j * WARP < left) (bounds + cut)[j * WARP] = (u16)(min((u32)max(found[j], 0), most) - first_row);
    }
  }
  ROLLED for (u32 cut = dense + (threads - 1 - thread_index()); cut < cuts; cut += 2 * threads) {
    const u32 other = min(cut + threads, cuts - 1);
    const u32 first = (u32)row_of_offset(rising, first_offset + cut),
              second = (u32)row_of_offset(rising, first_offset + other);
    bounds[cut] = (u16)(first - first_row);
    if (cut + threads < cuts) bounds[other] = (u16)(second - first_row);
  }
}

// A few leaves are quicker to add than to find in the tree.
FUNCTION word piece_total(__local const word* tree, u32 leaves, u32 low, u32 high) {
  enum { FEW = 4 };
  if (high - low > FEW) return range_total(tree, leaves, low, high);
  word total = 0;
  ROLLED for (; low < high; ++low) total = combined(total, tree[tree_slot(low)]);
  return total;
}

// One warp calls this.
FUNCTION void prefetch_bytes(__global const u8* first, u32 bytes) {
  enum { CACHE_LINE = 128 };
  ROLLED for (u32 at = index_in_warp() * CACHE_LINE; at < bytes; at += WARP * CACHE_LINE)
      prefetch_line(first + at);
}

// Asks the cache for those of `count` rows from `first` on that exist. `column` is the block's first.
FUNCTION void prefetch_rows(const segment_reduce_arguments* a, __global const u8* column, u64 first,
                            u32 count) {
  const u32 row_bytes = a->split.width * a->element_bytes;
  if (first < a->path.list.keys)
    prefetch_bytes(column + first * row_bytes, (u32)min(a->path.list.keys - first, (u64)count) * row_bytes);
}

typedef struct {
  __global const u8* x;
  __global const void* offsets;
  __global const void* mended;
  __global const u64* splits;
  __global word* pieces;
  __global void* out;
} reduce_tiles_buffers;

enum { WAITS_ITSELF };

FUNCTION void run(const segment_reduce_arguments* a, reduce_tiles_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const u32 tile_length = a->path.tile_length, step = a->row_step, leaves = THREAD_ROWS * block_threads();
  __local word* tree = (__local word*)shared;
  __local u16* bounds =
      (__local u16*)(shared + lay_out_reduce_tiles(block_threads(), tile_length, KEY_BYTES).bounds);

  // Memory is idle while the path is split, so the first blocks ask it for the rows that they may get.
  const thread_column mine = column_of_thread(&a->split);
  __global const u8* column = buffers.x + (mine.start.of[ROWS_IN] - mine.in_group) * a->element_bytes;
  if (warp_index() == 0 && mine.tile < a->early_tiles)
    prefetch_rows(a, column, (u64)mine.tile * a->mean_rows, a->mean_rows);
  wait_for_previous_launch();

  // Find the tile's offsets and rows. Rows before the first offset and after the last are in no segment.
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

  // Note where the pieces start and end.
  note_bounds(bounds + 1, &rising, first_offset, cuts, (u32)first_row);
  if (thread_index() == 0) {
    bounds[0] = 0;
    bounds[cuts + 1] = (u16)rows;
  }

  // Ask the cache for a later tile, which keeps memory busy while this block works on its own.
  const u32 later = mine.tile + a->tiles_ahead;
  if (warp_index() == 0 && a->tiles_ahead != 0 && later < a->path.tiles) {
    const u64 later_offset = buffers.splits[later];
    const u32 later_cuts = (u32)(buffers.splits[later + 1] - later_offset);
    prefetch_rows(a, column, (u64)later * tile_length - later_offset, tile_length - later_cuts);
    const u32 bytes = rising.list.bytes;
    if (rising.list.stride == 1)
      prefetch_bytes((__global const u8*)rising.entries + later_offset * bytes, later_cuts * bytes);
  }

  // Build the tree.
  summarize(a, values, THREAD_ROWS);
  const u32 first_leaf = mine.in_group * tile_length;
  if (striped) {
    store_leaves(tree, values, row, WARP, true);
  } else if (works) {
    store_leaves(tree, values, first_leaf + row, step, row + (THREAD_ROWS - 1) * step < tile_length);
  }
  ROLLED for (u32 leaf = a->split.width * tile_length + thread_index(); leaf < leaves;
              leaf += block_threads()) {
    tree[tree_slot(leaf)] = 0;
  }
  build_tree(tree, leaves);

  // A thread reduces every `step`-th whole segment of its column.
  const bool writes = works && mine.exists;
  const u32 own_cuts = writes ? cuts : 0;
  const i64 out_stride = row_stride(&a->split, ROWS_OUT);
  const i64 first_out = mine.start.of[ROWS_OUT] + (i64)(first_offset + mine.first_row) * out_stride;
  if (COMBINATION != GREATEST_WORD && !a->is_mean && a->result_bytes == KEY_BYTES) {
    __global word* to = (__global word*)buffers.out + first_out;
    ROLLED for (u32 piece = mine.first_row + 1; piece < own_cuts; piece += step, to += step * out_stride) {
      *to = piece_total(tree, leaves, first_leaf + bounds[piece], first_leaf + bounds[piece + 1]);
    }
  } else {
    i64 to = first_out;
    ROLLED for (u32 piece = mine.first_row + 1; piece < own_cuts; piece += step, to += step * out_stride) {
      const u32 low = bounds[piece], high = bounds[piece + 1];
      write_total(a, buffers.out, to, piece_total(tree, leaves, first_leaf + low, first_leaf + high),
                  high - low);
    }
  }

  // Its last two threads, which are the likeliest to be idle, leave the head and the tail for `join_pieces`.
  const bool is_tail = mine.first_row + 1 == step;
  if (writes && (is_tail || (mine.first_row + 2 == step && cuts != 0))) {
    const u32 piece = is_tail ? cuts : 0;
    buffers.pieces[place_of_piece(a, mine.column, mine.tile, is_tail)] =
        range_total(tree, leaves, first_leaf + bounds[piece], first_leaf + bounds[piece + 1]);
  }
}
