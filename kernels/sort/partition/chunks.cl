// Which keys a block of a partition pass works on.

#include "kernels/sort/partition/partition.h"

// A partitioned lane has 2^bits buckets. `ends` lists where each ends in its lane, lane after lane.
FUNCTION u64 bucket_start(__global const u64* ends, u32 bits, u64 bucket) {
  return (bucket & (((u64)1 << bits) - 1)) == 0 ? 0 : ends[bucket - 1];
}

FUNCTION u32 chunk_length(const partition_arguments* a) { return a->tile << a->chunk_bits; }

// A parent's keys, and its chunks. The last of those may be empty.
typedef struct {
  u64 start;
  u64 end;
  u32 first_chunk;
  u32 chunks;
} parent_extent;

// Whole lanes have no table of ends. Other parents differ in length, and their chunks are numbered without
// a scan: parent p, which starts at key s, has its first chunk at number s / chunk_length + p. The next
// parent's number is always far enough on to leave room for p's keys.
FUNCTION parent_extent find_parent(const partition_arguments* a, __global const u64* ends, u32 parent) {
  parent_extent found = {0, a->operands.shape.axis[0].extent, (parent >> a->parent_bits) * a->lane_chunks,
                         a->lane_chunks};
  if (!ends) return found;
  found.start = bucket_start(ends, a->parent_bits, parent);
  found.end = ends[parent];
  const u32 before = (u32)(found.start / chunk_length(a));
  found.first_chunk += before + (parent & ((1u << a->parent_bits) - 1));
  found.chunks = (u32)(found.end / chunk_length(a)) - before + 1;
  return found;
}

FUNCTION chunk chunk_of_parent(const partition_arguments* a, u32 parent, u64 start, u64 end, u32 index) {
  chunk made = {start, start + (u64)index * chunk_length(a), 0, parent};
  if (made.start < end) made.count = (u32)min(end - made.start, (u64)chunk_length(a));
  return made;
}

// A lane that has a length leaves some of its chunks unused. They follow those of its last parent.
#define UNUSED_CHUNK (~(u64)0)  // as a `parent_start`

FUNCTION u32 listed_chunks(const partition_arguments* a, u32 parent, parent_extent whole) {
  const u32 next_lane = (parent + 1) >> a->parent_bits;
  return next_lane == parent >> a->parent_bits ? whole.chunks
                                               : next_lane * a->lane_chunks - whole.first_chunk;
}

FUNCTION chunk chunk_to_list(const partition_arguments* a, u32 parent, parent_extent whole, u32 index) {
  chunk made = chunk_of_parent(a, parent, whole.start, whole.end, index);
  if (index >= whole.chunks) made.parent_start = UNUSED_CHUNK;
  return made;
}

// Whole lanes have no table of chunks. `sample` or `list_chunks` writes that of other parents.
FUNCTION chunk find_chunk(const partition_arguments* a, __global const chunk* chunks, u32 index) {
  if (chunks) return chunks[index];
  return chunk_of_parent(a, index / a->lane_chunks, 0, a->operands.shape.axis[0].extent,
                         index % a->lane_chunks);
}

FUNCTION u32 lane_of(const partition_arguments* a, u32 parent) { return parent >> a->parent_bits; }

// Counts and totals have an entry for each bucket of each chunk, tile or parent.
FUNCTION u64 entry_of(const partition_arguments* a, u32 row, u32 bucket) {
  return ((u64)row << a->bucket_bits) + bucket;
}

// An entry of the counts, until `scan_chunks` replaces it with an offset.
FUNCTION u64 counts_entry(u32 in_bucket, u32 in_earlier_buckets) {
  return upsample(in_earlier_buckets, in_bucket);
}

// With `claims` a total fits 32 bits, so a parent's totals leave room for how much of each is claimed. Those
// counters come after all totals, whose cache lines then stay as they are while tiles claim.
FUNCTION __global u32* narrow_totals(const partition_arguments* a, __global u64* totals, u32 parent) {
  return (__global u32*)&totals[entry_of(a, parent, 0)];
}

FUNCTION __global u32* claim_counters(const partition_arguments* a, __global u64* totals, u32 parent) {
  return narrow_totals(a, totals, parent) + (1u << a->bucket_bits);
}
