// Which keys of a partitioned lane a block sorts. There is a block for each bucket.

#include "kernels/sort/on_chip/block_sort.h"
#include "kernels/sort/partition/chunks.cl"

typedef struct {
  u64 start;
  u64 length;
} key_span;

// Of two buckets that fit one tile, the first one's block may take both. A bucket that exceeds the tile is in
// the lists of oversize.h, and its block takes nothing.
FUNCTION key_span keys_of_block(const block_sort_arguments* a, __global const u64* bucket_ends, u32 tile) {
  const u32 first = block_index() & ~1u;
  const u64 start = bucket_start(bucket_ends, a->bucket_bits, first);
  const u64 middle = bucket_ends[first];
  const u64 end = bucket_ends[first + 1];
  const u64 second_start = a->joins_buckets && end - start <= tile ? end : middle;
  key_span taken = {start, second_start - start};
  if (block_index() != first) {
    taken.start = second_start;
    taken.length = end - second_start;
  }
  if (taken.length > tile) taken.length = 0;
  return taken;
}
