#pragma once

// Which keys a block of a partition pass works on.

#include "partition.h"
#include "pieces.cl"
#include "spans.cl"

// Positions count from the start of the lane.
typedef struct {
  u32 segment;
  u32 lane;
  u64 segment_start;
  u64 start;
  u64 end;
} chunk;

// A whole segment. The first pass has no table of ends.
FUNCTION chunk segment_chunk(const partition_arguments* a, __global const u64* segment_ends, u32 segment) {
  chunk whole;
  whole.segment = segment;
  whole.lane = segment >> a->segment_bits;
  whole.start = whole.segment_start = piece_start(segment_ends, a->segment_bits, segment);
  whole.end = segment_ends ? segment_ends[segment] : a->operands.shape.axis[0].extent;
  return whole;
}

// This block's chunk, which is empty if the segment is short.
FUNCTION chunk block_chunk(const partition_arguments* a, __global const u64* segment_ends) {
  chunk mine = segment_chunk(a, segment_ends, block_index() / a->chunks);
  const u64 round = (u64)a->chunks * a->tile;
  const u64 length = (mine.end - mine.start + round - 1) / round * a->tile;
  mine.start = min(mine.start + block_index() % a->chunks * length, mine.end);
  mine.end = min(mine.start + length, mine.end);
  return mine;
}

// Counts and totals have an entry for each bucket of each chunk or segment.
FUNCTION u64 entry_of(const partition_arguments* a, u32 row, u32 bucket) {
  return ((u64)row << a->bucket_bits) + bucket;
}

FUNCTION u32 digit_of(const partition_arguments* a, word key) {
  return (u32)(key >> a->digit_shift) & ((1u << a->bucket_bits) - 1);
}
