// Which keys of a partitioned lane a block sorts. There is a block for each bucket.

#include "kernels/sort/on_chip/block_sort.h"
#include "kernels/sort/partition/chunks.cl"

typedef struct {
  u64 start;
  u64 length;
} key_span;

// Counted through all lanes. The last buckets come first, since they were written last and may be in the
// cache.
FUNCTION u32 bucket_of_block() { return grid_blocks() - 1 - block_index(); }

// A group is the buckets whose numbers differ only in the bits `within`. Its first block takes them all.
// Returns how many keys the group has.
FUNCTION u64 take_group(const block_sort_arguments* a, __global const u64* bucket_ends, u32 within,
                        key_span* taken) {
  const u64 start = bucket_start(bucket_ends, a->bucket_bits, bucket_of_block() & ~within);
  const u64 length = bucket_ends[bucket_of_block() | within] - start;
  taken->start = start;
  taken->length = (bucket_of_block() & within) == 0 ? length : 0;
  return length;
}

// A short lane has small buckets. They make groups that should fill up to three quarters of a tile, and the
// first block of a group takes all of it, unless it does not fit.
FUNCTION bool joins_many(const block_sort_arguments* a, __global const u64* bucket_ends, u32 tile,
                         key_span* taken) {
  const u32 last = (1u << a->bucket_bits) - 1;
  const u64 lane_end = bucket_ends[bucket_of_block() | last];
  taken->start = taken->length = 0;
  if (lane_end == 0) return true;
  const u32 fitting = tile / 4 * 3 / (u32)min((lane_end >> a->bucket_bits) + 1, (u64)tile);
  const u32 within = (~0u >> clz(fitting | 2) >> 1) & last;
  return take_group(a, bucket_ends, within, taken) <= tile;
}

// A misled sample can leave most buckets nearly empty, and a block takes long even for a few keys. So two
// neighbours with very few join the largest group around them that has as few.
FUNCTION key_span join_sparse(const block_sort_arguments* a, __global const u64* bucket_ends, u32 most) {
  key_span taken = {0, 0}, wider;
  ROLLED for (u32 within = 1; within >> a->bucket_bits == 0; within = 2 * within + 1) {
    if (take_group(a, bucket_ends, within, &wider) > most) break;
    taken = wider;
    if ((bucket_of_block() & within) != 0) break;
  }
  return taken;
}

// Of two buckets that fit one tile, the first one's block may take both. A bucket that exceeds the tile is in
// the lists of oversize.h, and its block takes nothing.
FUNCTION key_span keys_of_block(const block_sort_arguments* a, __global const u64* bucket_ends, u32 tile) {
  key_span joined;
  if (a->has_lengths && joins_many(a, bucket_ends, tile, &joined)) return joined;
  const u32 first = bucket_of_block() & ~1u;
  const u64 start = bucket_start(bucket_ends, a->bucket_bits, first);
  const u64 middle = bucket_ends[first];
  const u64 end = bucket_ends[first + 1];
  if (end - start <= tile / 8) return join_sparse(a, bucket_ends, tile / 8);
  const u64 second_start = a->joins_buckets && end - start <= tile ? end : middle;
  key_span taken = {start, second_start - start};
  if (bucket_of_block() != first) {
    taken.start = second_start;
    taken.length = end - second_start;
  }
  if (taken.length > tile) taken.length = 0;
  return taken;
}
