// Sorts a lane, or a bucket that partitioning left of one, on the chip. It has no loop over tiles, which
// would cost more registers than there are. Parameters: KEY_BYTES, STABLE, ITEMS, AS_DOUBLE.
// Its form is whether there are buckets.

#include "block_sort.h"
#include "oversize.cl"
#include "pieces.cl"
#include "tile_io.cl"
#include "tile_sort.cl"

// With buckets, `keys` and `values` are scratch, which holds words unless STABLE, and `other_keys` and
// `other_values` are laid out alike and free.
FUNCTION void run(const block_sort_arguments* a, __local u32* spare, __local void* tile,
                  __global key_bits* keys, __global u8* values, __global key_bits* keys_out,
                  __global u8* payload_out, __global const u64* bucket_ends, __global key_bits* other_keys,
                  __global u8* other_values) {
  const sort_operands* operands = &a->operands;
  const u32 capacity = block_threads() * ITEMS;
  const u32 lane = block_index() >> a->bucket_bits;
  u64 start = 0;
  u64 length = operands->shape.axis[0].extent;
  const bool has_buckets = KNOWN(FORM, bucket_ends != 0);
  if (has_buckets) {
    // Of two buckets that fit one tile, the first one's block takes both.
    const u32 first = block_index() & ~1u;
    const bool second = block_index() != first;
    const u64 middle = bucket_ends[first];
    const u64 end = bucket_ends[first + 1];
    start = piece_start(bucket_ends, a->bucket_bits, first);
    const u64 cut = a->joins_buckets && end - start <= capacity ? end : middle;
    length = second ? end - cut : cut - start;
    if (second) start = cut;
  }
  if (length == 0) return;

  span from = span_after(lane_span(operands, KEYS, lane, keys, values), start);
  if (KNOWN(FORM, true) && length > capacity) {
    sort_oversize(
        &operands->order, from, span_after(lane_span(operands, KEYS, lane, other_keys, other_values), start),
        span_after(lane_span(operands, KEYS_OUT, lane, keys_out, payload_out), start), length, spare);
    return;
  }

  const u32 count = (u32)length;
  word words[ITEMS];
  const bool lossy = load_tile(&operands->order, !STABLE && has_buckets, words, from, count, spare);

  sort_tile(words, count, tile, spare);

  from = span_after(lane_span(operands, KEYS, afresh(lane), keys, values), start);
  store_tile(&operands->order, lossy, tile, count, from,
             span_after(lane_span(operands, KEYS_OUT, lane, keys_out, payload_out), start));
}
