// Sorts the tiles of one list on the chip. Parameters: KEY_BYTES, STABLE, ITEMS, AS_DOUBLE.

#include "segments.cl"
#include "tile_io.cl"
#include "tile_sort.cl"

FUNCTION u64 start_of(listed_tile tile, u32 tile_length) {
  return tile.segment_start + keys_before(tile, tile_length);
}

FUNCTION void store_permuted(bool with_keys, __local void* shared, u32 count, span from, span to) {
  const stripe mine = stripe_of(count);
  u32 source[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    source[j] = item_position(((__local const item*)shared)[index_of(mine, j)]);
  }
  block_barrier();

  __local key_bits* keys = (__local key_bits*)shared;
  __local void* values = keys + block_threads() * ITEMS;
  fetch_tile(keys, values, count, from, with_keys);
  wait_for_fetches();
  block_barrier_global();

  if (with_keys) FOR_EACH_AT(mine, key_bits, to.keys, to.key_stride, *at = keys[source[j]]);
  if (has_payload(to)) store_payload(mine, source, values, from, to);
}

// As `store_tile`, but the keys leave before the positions are read. In the loop over tiles, holding both
// spills registers and costs up to 30%.
FUNCTION void store_tile_in_turn(const key_order* order, bool lossy, __local void* shared, u32 count,
                                 span from, span to) {
  const stripe mine = stripe_of(count);
  if (to.keys && !lossy && holds(mine, 0)) {
    word words[ITEMS];
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      words[j] = item_word(((__local const item*)shared)[index_of(mine, j)]);
    }
    keys_of(order, words, ITEMS);
    FOR_EACH_AT(mine, key_bits, to.keys, to.key_stride, *at = (key_bits)words[j]);
  }
  if (STABLE) store_permuted(to.keys && lossy, shared, count, from, to);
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
    if (i >= counters[a->list_index]) break;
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
    store_tile_in_turn(&operands->order, lossy, tile, count, from, to);
    // Elsewhere there is a block for each entry, as PoCL 5 cannot compile a loop around sort_tile.
    if (!NATIVE_WARPS) break;
  }
}
