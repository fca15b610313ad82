#pragma once

// A partition pass splits each segment of each lane into buckets. A segment is a lane, or a bucket of the
// pass before. It is cut into chunks of a few tiles. `histogram` counts each chunk's keys by bucket,
// `scan_chunks` turns the counts into offsets, and `reorder` moves each tile. `sample` first chooses the
// buckets, unless they are digits.

#include "sort_operands.h"

BEGIN_SHARED_TYPES

typedef struct {
  sort_operands operands;
  u32 lane_chunks;   // at least those of any split of a lane into its segments
  u32 tile;          // in keys
  u32 curve_cells;   // 0 rules BY_CURVE out
  u32 writes_pairs;  // each key of 4 bytes has its value of 4 right behind it
  u16 chunk_bits;    // a chunk has 2^chunk_bits tiles
  u16 segment_bits;  // a lane has 2^segment_bits segments
  u16 bucket_bits;   // a segment gets 2^bucket_bits buckets; unless serial, at most 256 and a thread for each
  u16 digit_shift;   // where the digit starts, in a pass without rules
  u16 oversampling;  // samples for each bucket
  u16 reads_words;   // the keys are words already
  u16 claims;        // tiles claim their offsets with atomics, in any order, and there is no scan
  u16 scan_width;    // the buckets of a block of `scan_chunks`
} partition_arguments;

typedef partition_arguments sample_arguments, histogram_arguments, reorder_arguments;
typedef partition_arguments scan_chunks_arguments, serial_histogram_arguments, serial_reorder_arguments;

// Positions count from the start of the lane.
typedef struct {
  u64 segment_start;
  u64 start;
  u32 count;
  u32 segment;
} chunk;

// How a word finds its bucket, the cheapest first.
enum {
  BY_DIGIT,
  BY_RANGE,     // the buckets divide the sample's range evenly, and the outer two also take what lies beyond
  BY_ONE_KEY,   // every splitter is `low`, so one comparison stands for the search
  BY_CURVE,     // cells divide the range evenly, and a table spreads each over its share of the buckets
  BY_SPLITTERS  // a search among the sample's quantiles
};

// How `sample` chose to split a segment. A `bucket_rule` for each bucket follows it, and then a word for each
// cell.
typedef struct {
  u64 low;
  u32 method;
  u32 shift;       // leaves 32 bits of a wider word's distance from `low`
  u32 span;        // that distance for the sample's greatest word
  u32 multiplier;  // from a distance to a bucket or a cell, times 2^32
} segment_rule;

typedef struct {
  u64 splitter;  // BY_SPLITTERS: node i of a search tree, whose children are 2i and 2i + 1
  u32 owner;     // A frequent key has a bucket of its own, the owner, and empty ones after it.
  u32 sharers;   // These share its keys evenly, as any cut through equal keys is in order.
} bucket_rule;

END_SHARED_TYPES
