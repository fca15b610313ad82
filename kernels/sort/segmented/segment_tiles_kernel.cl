// Sorts the tiles of one list on the chip.

#pragma parameters KEY_BYTES WITH_POSITIONS ITEMS AS_DOUBLE

#include "kernels/block/tile_io.cl"
#include "kernels/block/tile_sort.cl"
#include "kernels/sort/segmented/segments.cl"

FUNCTION u64 start_of(listed_tile tile, u32 tile_length) {
  return tile.segment_start + keys_before(tile, tile_length);
}

typedef struct {
  __global key_bits* keys;
  __global u8* values;
  __global key_bits* keys_out;
  __global u8* values_out;
  __global key_bits* other_keys;
  __global u8* other_values;
  __global const u32* counters;
  __global const listed_tile* entries;
} segment_tiles_buffers;

enum { WAITS_ITSELF };

FUNCTION void run(const segment_tiles_arguments* a, segment_tiles_buffers buffers, __local u32* exchange,
                  __local void* tile) {
  const segment_operands* operands = &a->operands;
  const sides both = {buffers.keys_out, buffers.values_out, buffers.other_keys, buffers.other_values};
  const u32 tile_length = a->list.tile_length;

  // The lists have no segment in common, so their launches run side by side, once the first has waited.
  if (!a->follows_tiles) wait_for_previous_launch();
  if (a->follows_tiles && a->precedes_tiles) release_next_launch();

  for (u32 i = block_index();; i += grid_blocks()) {
    block_barrier();
    if (i >= buffers.counters[a->list_index]) break;

    // Load and sort a tile.
    listed_tile listed = read_entry(a, buffers.entries, i);
    const u32 count = keys_in(listed, tile_length);
    records from = records_after(all_records(operands, KEYS, buffers.keys, buffers.values),
                                 start_of(listed, tile_length));
    word words[ITEMS];
    const bool lossy = load_tile(&operands->order, false, words, from, count, exchange);

    sort_tile(words, count, tile, exchange);

    // Store it on the side from which its merge passes end in the outputs.
    listed = read_entry(a, buffers.entries, afresh(i));
    from = records_after(all_records(operands, KEYS, buffers.keys, buffers.values),
                         start_of(listed, tile_length));
    const records to = side_of(operands, both, merge_passes(listed.segment_length, tile_length),
                               start_of(listed, tile_length));
    store_tile(&operands->order, lossy, tile, count, from, to);

    // PoCL cannot compile a loop around the barriers of sort_tile, so there the planner launches a block for
    // each entry.
    if (FRAGILE_BARRIERS) break;
  }

  // Later launches wait only for this one, so it must not end before the one before it has.
  if (a->follows_tiles && block_index() == 0) wait_for_previous_launch();
}
