// One pass that groups the entries of the inverse by the upper bits of their positions; see unique.h. A block
// takes a tile of one parent, groups it by a digit in shared memory, and writes each group to its bucket.
// The positions are a permutation, so the buckets' sizes need no counting, and their order does not matter.

#pragma parameters ITEMS

#include "kernels/table/rows.cl"
#include "kernels/table/unique/unique.h"

#pragma instantiate "kernels/block/stripes.cl" with KEY_BYTES = 8
#pragma instantiate "kernels/block/scan.cl" as u32 with NUMBER = u32

typedef struct {
  __global const void* lengths;
  __global const u32* positions;  // These two are read by the first pass,
  __global const u64* marks;
  __global const u64* from;  // and this by the others.
  __global u32* filled;      // how many entries each bucket has so far
  __global u64* to;
} group_inverse_buffers;

// The number of the run that holds the sorted key `at`.
FUNCTION u32 run_of_key(__global const u64* marks, u32 at) {
  const u64 mark = marks[at / RUN_ITEMS];
  return (u32)(mark >> 32) + popcount((u32)mark << (31 - at % RUN_ITEMS)) - 1;
}

FUNCTION u32 digit_of_entry(const group_inverse_arguments* a, u64 entry) {
  return (u32)entry >> a->shift & (a->buckets - 1);
}

FUNCTION void run(const group_inverse_arguments* a, group_inverse_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const u32 t = thread_index(), tile = block_threads() * ITEMS, start = block_index() * tile;
  const group_inverse_layout places = lay_out_group_inverse(block_threads(), ITEMS);
  __local u64* grouped = (__local u64*)shared;
  __local u32* groups = (__local u32*)(shared + places.groups);
  __local u32* moves = (__local u32*)(shared + places.moves);
  const u32 length = (u32)count_rows(a->rows, buffers.lengths);
  if (start >= length) return;
  const u32 count = min(length - start, tile);

  // Load the entries, or make them.
  const stripe mine = stripe_of(count);
  u64 entries[ITEMS];
  if (buffers.from) {
    load_stripe(entries, buffers.from + start, 1, count);
  } else {
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      const u32 at = start + min(index_of(mine, j), count - 1);
      entries[j] = upsample(run_of_key(buffers.marks, at), buffers.positions[at]);
    }
  }
  groups[t] = 0;
  block_barrier();

  // Count each group, and claim room for it in its bucket.
  u32 ranks[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    ranks[j] = holds(mine, j) ? atomic_inc(groups + digit_of_entry(a, entries[j])) : 0;
  }
  block_barrier();
  const u32 size = groups[t], bucket = (start >> a->shift & ~(a->buckets - 1)) + t;
  const u32 filled = size != 0 ? atomic_add(buffers.filled + bucket, size) : 0;
  const u32 first = block_exclusive_sum_u32(size, exchange);
  groups[t] = first;
  block_barrier();

  // Group the tile, and store it.
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    if (holds(mine, j)) grouped[groups[digit_of_entry(a, entries[j])] + ranks[j]] = entries[j];
  }
  moves[t] = (bucket << a->shift) + filled - first;
  block_barrier();
  FOR_EACH_IN_TURNS(count, 2, buffers.to[moves[digit_of_entry(a, grouped[slot])] + slot] = grouped[slot]);
}
