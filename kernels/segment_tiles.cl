// Sorts the tiles of one list on the chip. Parameters: KEY_BYTES, STABLE, ITEMS, AS_DOUBLE.

#include "segments.cl"
#include "tile_io.cl"
#include "tile_sort.cl"

FUNCTION u64 start_of(listed_tile tile, u32 tile_length) {
  return tile.segment_start + keys_before(tile, tile_length);
}

FUNCTION void run(const segment_tiles_arguments* a, __local u32* spare, __local void* tile,
                  __global key_bits* keys, __global u8* values, __global key_bits* keys_out,
                  __global u8* values_out, __global key_bits* other_keys, __global u8* other_values,
                  __global const u32* counters, __global const listed_tile* entries) {
  const segment_operands* operands = &a->operands;
  const sides both = {keys_out, values_out, other_keys, other_values};
  const u32 tile_length = a->list.tile_length;
  for (u32 i = block_index();; i += grid_blocks()) {
    block_barrier();
    if (i >= min(counters[a->list_index], a->list.room)) break;
    listed_tile listed = read_entry(a, entries, i);
    const u32 count = keys_in(listed, tile_length);
    span from = span_after(whole_span(operands, KEYS, keys, values), start_of(listed, tile_length));
    word words[ITEMS];
    const bool lossy = load_tile(&operands->order, false, words, from, count, spare);

    sort_tile(words, count, tile, spare);

    listed = read_entry(a, entries, afresh(i));
    from = span_after(whole_span(operands, KEYS, keys, values), start_of(listed, tile_length));
    const span to = side_of(operands, both, merge_passes(listed.segment_length, tile_length),
                            start_of(listed, tile_length));
    store_tile(&operands->order, lossy, tile, count, from, to);
    // Elsewhere there is a block for each entry, as PoCL 5 cannot compile a loop around sort_tile.
    if (!NATIVE_WARPS) break;
  }
}
