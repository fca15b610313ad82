// A thread finishes the segment that ends at the first offset of one tile, in one column: it combines the
// tails (last pieces) of some earlier tiles with this tile's head (first piece). See reduce.h.

#pragma parameters COMBINATION KEY_BYTES BYTES

#include "kernels/segments/summaries.cl"

// The total of this thread's share of the tails [first, end). It adds on three levels, so that no sum of
// floats has many terms.
FUNCTION word share_of_tails(__global const word* tails, u32 first, u32 end) {
  enum { BATCH = 16, BATCHES = 32 };
  word total = 0;
  ROLLED for (u32 tile = first + thread_index(); tile < end;) {
    word some = 0;
    ROLLED for (u32 batch = 0; batch < BATCHES && tile < end; ++batch) {
      word found[BATCH];
      UNROLL for (int j = 0; j < BATCH; ++j, tile += block_threads()) found[j] = tile < end ? tails[tile] : 0;
      UNROLL for (int j = 1; j < BATCH; ++j) found[0] = combined(found[0], found[j]);
      some = combined(some, found[0]);
    }
    total = combined(total, some);
  }
  return total;
}

// The tile that holds the start of the segment that ends at this offset.
FUNCTION u32 starting_tile(const segment_path* path, const rising_offsets* rising, u64 offset) {
  return (u32)(place_in_path(rising, offset - 1) / path->tile_length);
}

typedef struct {
  __global const void* offsets;
  __global const void* mended;
  __global const u64* splits;
  __global const word* pieces;
  __global void* out;
} join_pieces_buffers;

enum { WAITS_ITSELF };

FUNCTION void run(const segment_reduce_arguments* a, join_pieces_buffers buffers, __local u32* exchange,
                  __local word* tree) {
  const segment_path* path = &a->path;
  const u32 t = thread_index(), threads = block_threads(), leaves = joined_leaves(threads);
  const u32 column_blocks = (path->tiles + threads - 1) / threads, column = block_index() / column_blocks;
  const u32 first_tile = (block_index() - column * column_blocks) * threads;
  const u32 end_tile = min(first_tile + threads, path->tiles), tile = min(first_tile + t, end_tile - 1);
  const rising_offsets rising =
      choose_offsets(path, offsets_descend(path, buffers.splits), buffers.offsets, buffers.mended);
  __global const word* tails = buffers.pieces + place_of_piece(a, column, 0, true);

  // Find the thread's segment, which needs nothing from the launch before this one.
  const u64 offset = buffers.splits[tile];
  const bool ends_here = first_tile + t < end_tile && offset != 0 && buffers.splits[tile + 1] != offset;
  const u32 start = ends_here ? starting_tile(path, &rising, offset) : tile;
  const u64 rows = ends_here ? row_of_offset(&rising, offset) - row_of_offset(&rising, offset - 1) : 0;

  // Only one of the block's segments can start in an earlier block's tile. The threads share its earlier
  // tails, and their totals come first among the leaves. The block's own tails follow.
  const u64 first_offset = buffers.splits[first_tile];
  const bool reaches_back = first_offset != 0 && buffers.splits[end_tile] != first_offset;
  const u32 first_tail = reaches_back ? starting_tile(path, &rising, first_offset) : first_tile;
  wait_for_previous_launch();
  const word head = ends_here ? buffers.pieces[place_of_piece(a, column, tile, false)] : 0,
             tail = tails[tile];
  tree[tree_slot(t)] = share_of_tails(tails, first_tail, first_tile);
  tree[tree_slot(threads + t)] = tail;
  ROLLED for (u32 leaf = 2 * threads + t; leaf < leaves; leaf += threads) tree[tree_slot(leaf)] = 0;
  build_tree(tree, leaves);

  // Combine the segment's tails with its head, and write the result.
  if (ends_here) {
    const word before =
        range_total(tree, leaves, start < first_tile ? 0 : threads + start - first_tile, threads + t);
    const i64 to = locate_lane(&a->split.shape, column).of[ROWS_OUT] +
                   (i64)(offset - 1) * row_stride(&a->split, ROWS_OUT);
    write_total(a, buffers.out, to, combined(before, head), rows);
  }
}
