// A block merges one tile of the output of a `merge`, from a *piece* of each input lane.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/sort/merge/merged_lanes.cl"
#include "kernels/sort/merged_tile.cl"

#define FETCH_PIECE(slots, array, stride, count)                                                        \
  {                                                                                                     \
    __global const element* at = (__global const element*)(array) + thread_index() * (stride);          \
    for (u32 i = thread_index(); i < (count); i += block_threads(), at += block_threads() * (stride)) { \
      FETCH((slots) + i, at);                                                                           \
    }                                                                                                   \
  }

FUNCTION void fetch_piece(merge_arrays s, u32 slot, records from, u32 count) {
  {
    typedef key_bits element;
    FETCH_PIECE(s.keys + slot, from.keys, from.key_stride, count);
  }
  if (has_values(from)) {
    WITH_WIDTH(bytes_read(from),
               FETCH_PIECE((__local element*)s.values + slot, from.payload, from.payload_stride, count));
  }
}

FUNCTION void run(const merge_arguments* a, merge_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const u32 lane = a->across ? block_index() % (u32)a->lanes : block_index() / a->tiles;
  const u32 tile = a->across ? block_index() / (u32)a->lanes : block_index() % a->tiles;
  const merged_lanes lanes = find_merged_lanes(a, buffers, lane);
  const u64 start = (u64)tile * a->tile;
  const u32 count = (u32)min(lanes.length - start, (u64)a->tile);

  // Find the pieces from the merge paths at the tile's ends. With unsorted keys the paths may cross, and the
  // clamp keeps both pieces within their lanes.
  __global const u64* paths = buffers.paths + (u64)lane * (a->tiles - 1);
  const u64 before = tile == 0 ? 0 : paths[tile - 1],
            after = tile + 1 == a->tiles ? lanes.a_length : paths[tile];
  const u32 split = (u32)min(max(after, before) - before, (u64)count);

  // Load the pieces, merge them in shared memory, and store the tile.
  const merge_arrays s = arrays_of_merge(shared, bytes_read(lanes.out));
  fetch_piece(s, 0, records_after(lanes.a, before), split);
  fetch_piece(s, split, records_after(lanes.b, start - before), count - split);
  wait_for_fetches();
  block_barrier();
  merge_pieces(&a->order, s, count, split);
  block_barrier();
  const tile_pieces in = {lanes.out, count, split, 0};
  store_merged(s, in, records_after(lanes.out, start));
}
