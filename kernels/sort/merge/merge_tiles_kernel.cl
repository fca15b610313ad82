// A block merges one tile of the output of a `merge`, from a *piece* of each input lane. Without values its
// time is that of its instructions, so it then moves the keys in stripes, whose addresses are constants
// apart.

#pragma parameters KEY_BYTES ITEMS MERGES

#include "kernels/block/stripes.cl"
#include "kernels/sort/merge/merged_lanes.cl"
#include "kernels/sort/merged_tile.cl"

enum { WITH_VALUES = MERGES != MERGES_KEYS };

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
  if (WITH_VALUES) {
    WITH_WIDTH(bytes_read(from),
               FETCH_PIECE((__local element*)s.values + slot, from.payload, from.payload_stride, count));
  }
}

// For a full tile of dense keys.
FUNCTION void fetch_stripes(merge_arrays s, __global const key_bits* first, __global const key_bits* second,
                            u32 split) {
  typedef key_bits element;
  const stripe mine = stripe_of(split);
  first += mine.first;
  second -= mine.left;
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    FETCH(s.keys + mine.first + j * WARP, (holds(mine, j) ? first : second) + j * WARP);
  }
}

FUNCTION void store_stripes(merge_arrays s, records to, u32 count) {
  const stripe mine = stripe_of(count);
  __local const u16* origins = s.origins + mine.first;
  FOR_EACH_AT(mine, key_bits, to.keys, to.key_stride, *at = s.keys[origins[j * WARP]]);
}

FUNCTION void run(const merge_arguments* a, merge_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const u32 lane = a->across ? block_index() % (u32)a->lanes : block_index() / a->tiles;
  const u32 tile = a->across ? block_index() / (u32)a->lanes : block_index() % a->tiles;
  merged_lanes lanes = find_merged_lanes(a, buffers, lane);
  if (MERGES == MERGES_INDICES) {
    lanes.a.payload_bytes = lanes.b.payload_bytes = 4;
    lanes.out.payload_bytes = a->index_bytes;
    lanes.out.payload =
        buffers.values_out + locate_lane(&a->shape, lane).of[MERGE_VALUES_OUT] * a->index_bytes;
    if (!buffers.out) lanes.out.keys = 0;
  }
  const u64 start = (u64)tile * a->tile;
  const u32 count = (u32)min(lanes.length - start, (u64)a->tile);

  // Find the pieces from the merge paths at the tile's ends. With unsorted keys the paths may cross, and the
  // clamp keeps both pieces within their lanes.
  __global const u64* paths = buffers.paths + (u64)lane * (a->tiles - 1);
  const u64 before = tile == 0 ? 0 : paths[tile - 1],
            after = tile + 1 == a->tiles ? lanes.a_length : paths[tile];
  const u32 split = (u32)min(max(after, before) - before, (u64)count);

  // Load the pieces, merge them in shared memory, and store the tile.
  const merge_arrays s = arrays_of_merge(shared, WITH_VALUES ? bytes_read(lanes.a) : 0);
  if (!WITH_VALUES && count == a->tile && lanes.a.key_stride == 1 && lanes.b.key_stride == 1) {
    fetch_stripes(s, lanes.a.keys + before, lanes.b.keys + (start - before), split);
  } else {
    fetch_piece(s, 0, records_after(lanes.a, before), split);
    fetch_piece(s, split, records_after(lanes.b, start - before), count - split);
  }
  wait_for_fetches();
  for (u32 i = split + thread_index(); MERGES == MERGES_INDICES && i < count; i += block_threads()) {
    ((__local u32*)s.values)[i] += (u32)lanes.a_length;  // This thread has fetched it.
  }
  block_barrier();
  merge_pieces(&a->order, s, count, split);
  block_barrier();
  if (WITH_VALUES) {
    const tile_pieces in = {MERGES == MERGES_INDICES ? lanes.a : lanes.out, count, split, 0};
    store_merged(s, in, records_after(lanes.out, start));
  } else {
    store_stripes(s, records_after(lanes.out, start), count);
  }
}
