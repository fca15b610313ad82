// Replaces each chunk's count of a bucket with the sum over the chunks before it, and writes the bucket's
// total, which includes the earlier buckets; see `counts_entry`. A column of counts is shared by several
// threads, each with a slice of the chunks.

#include "kernels/sort/partition/chunks.cl"

typedef struct {
  __global const u64* parent_ends;
  __global u64* counts;
  __global u64* totals;
} scan_chunks_buffers;

// Shared memory: two sums for each thread.
FUNCTION void run(const partition_arguments* a, scan_chunks_buffers buffers, __local u32* exchange,
                  __local u64* sums) {
  const u32 width = a->scan_width;
  const u32 slices = block_threads() / width;
  const u32 slice = thread_index() / width;
  const u32 in_block = thread_index() % width;
  const u64 buckets = (u64)1 << a->bucket_bits;
  const u64 column = (u64)block_index() * width + in_block;
  const parent_extent whole = find_parent(a, buffers.parent_ends, (u32)(column >> a->bucket_bits));
  const u32 slice_chunks = (whole.chunks + slices - 1) / slices;
  const u32 first = slice * slice_chunks;
  const u32 end = min(first + slice_chunks, whole.chunks);
  __global u64* entries = buffers.counts + entry_of(a, whole.first_chunk, (u32)(column & (buckets - 1)));

  // Add up the slice.
  u64 sum = 0, in_earlier_buckets = 0;
  for (u32 c = first; c < end; ++c) {
    sum += (u32)entries[c * buckets];
    in_earlier_buckets += entries[c * buckets] >> 32;
  }
  __local u64* totals = sums + block_threads();
  sums[thread_index()] = sum;
  totals[thread_index()] = sum + in_earlier_buckets;
  block_barrier();

  // Add up the slices before it. The first slice has none, and adds up the total instead.
  u64 before = 0;
  for (u32 s = 0; s < slice; ++s) before += sums[s * width + in_block];
  if (slice == 0) {
    u64 total = 0;
    for (u32 s = 0; s < slices; ++s) total += totals[s * width + in_block];
    buffers.totals[column] = total;
  }

  // Write the running sums. Batches keep several loads in flight.
  enum { BATCH = 8 };
  for (u32 c = first; c < end; c += BATCH) {
    u32 batch[BATCH];
    UNROLL for (u32 j = 0; j < BATCH; ++j) batch[j] = c + j < end ? (u32)entries[(c + j) * buckets] : 0;
    UNROLL for (u32 j = 0; j < BATCH; ++j) {
      if (c + j < end) entries[(c + j) * buckets] = before;
      before += batch[j];
    }
  }
}
