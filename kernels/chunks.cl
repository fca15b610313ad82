#pragma once

// Which keys a block of a partition pass works on.

#include "partition.h"
#include "pieces.cl"

FUNCTION u32 chunk_length(const partition_arguments* a) { return a->tile << a->chunk_bits; }

// A segment's keys, and its chunks. The last of those may be empty.
typedef struct {
  u64 start;
  u64 end;
  u32 first_chunk;
  u32 chunks;
} segment_extent;

// The first pass has no table of ends. Giving each segment one chunk more than it crosses boundaries between
// chunk lengths numbers the chunks without a scan.
FUNCTION segment_extent find_segment(const partition_arguments* a, __global const u64* ends, u32 segment) {
  segment_extent found = {0, a->operands.shape.axis[0].extent, (segment >> a->segment_bits) * a->lane_chunks,
                          a->lane_chunks};
  if (!ends) return found;
  found.start = piece_start(ends, a->segment_bits, segment);
  found.end = ends[segment];
  const u32 before = (u32)(found.start / chunk_length(a));
  found.first_chunk += before + (segment & ((1u << a->segment_bits) - 1));
  found.chunks = (u32)(found.end / chunk_length(a)) - before + 1;
  return found;
}

FUNCTION chunk chunk_of_segment(const partition_arguments* a, u32 segment, u64 start, u64 end, u32 index) {
  chunk made = {start, start + (u64)index * chunk_length(a), 0, segment};
  if (made.start < end) made.count = (u32)min(end - made.start, (u64)chunk_length(a));
  return made;
}

// The first pass has no table of chunks; `sample` writes that of a later one.
FUNCTION chunk find_chunk(const partition_arguments* a, __global const chunk* chunks, u32 index) {
  if (chunks) return chunks[index];
  return chunk_of_segment(a, index / a->lane_chunks, 0, a->operands.shape.axis[0].extent,
                          index % a->lane_chunks);
}

FUNCTION u32 lane_of(const partition_arguments* a, u32 segment) { return segment >> a->segment_bits; }

// Counts and totals have an entry for each bucket of each chunk, tile or segment.
FUNCTION u64 entry_of(const partition_arguments* a, u32 row, u32 bucket) {
  return ((u64)row << a->bucket_bits) + bucket;
}

// Where tiles claim their offsets, lanes are short enough for the two halves of a total to be the total
// itself, and how much of it is claimed.
FUNCTION __global u32* claim_words(const partition_arguments* a, __global u64* totals, u32 segment,
                                   u32 bucket) {
  return (__global u32*)&totals[entry_of(a, segment, bucket)];
}
