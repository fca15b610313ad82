// Sorts a lane, or the buckets that partitioning left of one, a tile at a time on the chip.
// Parameters: KEY_BYTES, STABLE, ITEMS.

#include "block_sort.h"
#include "pieces.cl"
#include "run_merge.cl"
#include "tile_sort.cl"
#include "tile_store.cl"

// With buckets, `keys` and `values` are dense scratch, which holds words unless STABLE, and `other_keys` and
// `other_values` are as large and free.
FUNCTION void run(const block_sort_arguments* a, __local u32* spare, __local item* tile,
                  __global key_bits* keys, __global u8* values, __global key_bits* keys_out,
                  __global u8* payload_out, __global const u64* bucket_ends, __global key_bits* other_keys,
                  __global u8* other_values) {
  const sort_operands* operands = &a->operands;
  const u32 capacity = block_threads() * ITEMS;
  const bool whole_lane = a->bucket_bits == 0;
  const u64 first_bucket = (u64)block_index() * a->buckets_per_block;
  const u32 lane = (u32)(first_bucket >> a->bucket_bits);

  u64 start = whole_lane ? 0 : piece_start(bucket_ends, a->bucket_bits, first_bucket);
  u32 taken = 0;
  do {
    // Neighbouring buckets that fit one tile are sorted together.
    u64 end = whole_lane ? operands->shape.axis[0].extent : bucket_ends[first_bucket + taken];
    while (++taken < a->buckets_per_block && bucket_ends[first_bucket + taken] - start <= capacity) {
      end = bucket_ends[first_bucket + taken];
    }

    // The tiles of an oversize bucket are sorted where they lie, and then merged.
    const bool oversize = end - start > capacity;
    u64 first = start;
    do {
      const u32 count = (u32)min(end - first, (u64)capacity);
      span from = span_after(lane_span(operands, KEYS, lane, keys, values), first);
      word words[ITEMS];
      load_stripe(words, from.keys, from.key_stride, count);
      if (STABLE || whole_lane) words_of(&operands->order, words, words, ITEMS);

      sort_tile(words, count, tile, spare);

      from = span_after(lane_span(operands, KEYS, afresh(lane), keys, values), first);
      span to = span_after(lane_span(operands, KEYS_OUT, lane, keys_out, payload_out), first);
      if (oversize) to = from;
      if (STABLE) {
        store_permuted(tile, count, from, to);
      } else {
        store_words(&operands->order, !oversize, tile, count, to);
      }
      block_barrier();
      first += capacity;
    } while (first < end);
    if (oversize) {
      merge_runs(&operands->order, span_after(lane_span(operands, KEYS, lane, keys, values), start),
                 span_after(lane_span(operands, KEYS, lane, other_keys, other_values), start),
                 span_after(lane_span(operands, KEYS_OUT, lane, keys_out, payload_out), start), end - start,
                 capacity);
    }
    start = end;
  } while (taken < a->buckets_per_block);
}
