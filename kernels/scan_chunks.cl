// Replaces each chunk's count of a bucket with the sum over the chunks before it, and writes the bucket's
// total. A column of counts is shared by several threads, each with a slice of the chunks.

#include "partition.h"

// Shared memory: a sum for each thread.
FUNCTION void run(const scan_chunks_arguments* a, __local u32* spare, __local u64* sums, __global u64* counts,
                  __global u64* totals) {
  const u32 slices = block_threads() / a->width;
  const u32 slice = thread_index() / a->width;
  const u32 in_block = thread_index() % a->width;
  const u64 column = (u64)block_index() * a->width + in_block;
  const u32 slice_chunks = column < a->columns ? (a->chunks + slices - 1) / slices : 0;
  const u32 first = slice * slice_chunks;
  const u32 end = min(first + slice_chunks, a->chunks);
  const u64 buckets = (u64)1 << a->bucket_bits;
  __global u64* entries = counts + (column & ~(buckets - 1)) * a->chunks + (column & (buckets - 1));

  u64 sum = 0;
  for (u32 c = first; c < end; ++c) sum += entries[c * buckets];
  sums[thread_index()] = sum;
  block_barrier();

  u64 before = 0;
  for (u32 s = 0; s < slice; ++s) before += sums[s * a->width + in_block];
  if (slice + 1 == slices && column < a->columns) totals[column] = before + sum;

  // Batches keep several loads in flight.
  enum { BATCH = 8 };
  for (u32 c = first; c < end; c += BATCH) {
    u64 batch[BATCH];
    UNROLL for (u32 j = 0; j < BATCH; ++j) batch[j] = c + j < end ? entries[(c + j) * buckets] : 0;
    UNROLL for (u32 j = 0; j < BATCH; ++j) {
      if (c + j < end) entries[(c + j) * buckets] = before;
      before += batch[j];
    }
  }
}
