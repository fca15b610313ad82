#pragma once

// A partition pass splits each parent into buckets. A parent is a whole lane in the first pass, and a bucket
// of the pass before in a later one. It is cut into chunks of a few tiles, and four kernels run in turn:
//
//   sample       chooses a classifier for each parent, unless the buckets are digits
//   histogram    counts each chunk's keys by bucket
//   scan_chunks  turns those counts into offsets within the buckets, unless tiles claim or sum theirs
//   reorder      moves each tile's keys to their buckets
//
// A bucket's *total* is the number of its parent's keys in it and in the buckets before it, which is where it
// ends within the parent.

#include "kernels/block/tile.h"
#include "kernels/sort/oversize/oversize.h"

BEGIN_COMMON

typedef struct {
  sort_operands operands;
  u32 lane_chunks;     // reserved for a lane: an upper bound, unless a parent is a whole lane
  u32 tile;            // in keys
  u32 oversize_at;     // in the last pass, the `oversize_lists` follow this many bucket ends; else 0
  u16 longest_bucket;  // in the last pass, the most keys that are sorted as one tile; else 0
  u16 curve_cells;     // with 0, no classifier is BY_CURVE
  u8 writes_pairs;     // each key of 4 bytes has its value of 4 right behind it
  u8 sums_counts;      // each tile adds up the counts of its lane's few chunks, and there is no scan
  u16 chunk_bits;      // a chunk has 2^chunk_bits tiles
  u16 parent_bits;     // a lane has 2^parent_bits parents
  u16 bucket_bits;   // a parent gets 2^bucket_bits buckets; unless serial, at most 256 and a thread for each
  u16 digit_shift;   // where the digit starts, in a pass without classifiers
  u16 oversampling;  // samples for each bucket
  u8 reads_words;    // the keys are words already
  u8 claims;         // tiles claim their offsets with atomics, in any order, and there is no scan
  u16 scan_width;    // the buckets of a block of `scan_chunks`
} partition_arguments;

typedef struct {
  partition_arguments pass;
  oversize_limits limits;  // for the lists that the last pass starts
} sample_arguments;

typedef struct {
  partition_arguments pass;
  u64 chunks;  // of all lanes
} list_chunks_arguments;

// Where sample i of a parent lies. Samples come in neighbouring pairs, which share a memory access. Each pair
// lies at a scrambled place in its own part of the parent, so that no period can hide keys. `part` is the
// length of such a part, times 2^12.
COMMON_FUNCTION u64 sampled_position(u32 i, u64 part, u64 length) {
  const u32 pair = i / 2;
  u32 scrambled = (pair + 1) * 0x9E3779B1u;
  scrambled = (scrambled ^ scrambled >> 15) * 0x85EBCA6Bu;
  scrambled = (scrambled ^ scrambled >> 13) * 0xC2B2AE35u;
  const u64 within = (part >> 32) * scrambled + ((u64)(u32)part * scrambled >> 32);
  const u64 position = ((pair * part + within) >> 12) + i % 2;
  return position < length ? position : length - 1;
}

COMMON_FUNCTION u64 sampled_part(u64 length, u32 samples) { return (length << 12) / (samples / 2); }

// Positions count from the start of the lane.
typedef struct {
  u64 parent_start;
  u64 start;
  u32 count;
  u32 parent;
} chunk;

// How a word finds its bucket, the cheapest first.
enum {
  BY_DIGIT,
  BY_RANGE,     // the buckets divide the sample's range evenly, and the outer two also take what lies beyond
  BY_ONE_KEY,   // every splitter is `low`, so one comparison stands for the search
  BY_CURVE,     // cells divide the range evenly, and a table spreads each over its share of the buckets
  BY_SPLITTERS  // a search among the sample's quantiles
};

// How `sample` chose to split a parent. A `splitter_entry` for each bucket follows it, and then a u32 for
// each cell.
typedef struct {
  u64 low;
  u32 method;
  u32 shift;       // leaves 32 bits of a wider word's distance from `low`
  u32 reach;       // that distance for the sample's greatest word
  u32 multiplier;  // from a distance to a bucket or a cell, times 2^32
} classifier;

// A key that is several splitters has a bucket to itself, the owner, and the buckets of its other quantiles
// get no key. The ends of these buckets are then moved to where the quantiles lie among the owner's keys, as
// any split of equal keys is in order.
typedef struct {
  u64 splitter;  // BY_SPLITTERS: node i of a search tree, whose children are 2i and 2i + 1
  u32 owner;     // among whose keys this bucket ends; most buckets own their end
  u32 share;     // of the owner's keys that lie before that end, in units of 1 / WHOLE_SHARE
} splitter_entry;

enum { WHOLE_SHARE = 1 << 16 };

// In global memory, with its splitters and its curve.
COMMON_FUNCTION u32 classifier_bytes(u32 bucket_bits, u32 curve_cells) {
  return (u32)sizeof(classifier) + ((u32)sizeof(splitter_entry) << bucket_bits) + 4 * curve_cells;
}

// The shared memory for a classifier's table: its search tree or its curve.
COMMON_FUNCTION u32 classifier_table_bytes(u32 bucket_bits, u32 curve_cells) {
  return 8u << bucket_bits > 4 * curve_cells ? 8u << bucket_bits : 4 * curve_cells;
}

// `sample` has a u32 for each cell of the curve, and then its tile.
typedef struct {
  u32 tile, bytes;
} sample_layout;

COMMON_FUNCTION sample_layout lay_out_sample(u32 threads, u32 items, u32 key_bytes, u32 curve_cells) {
  sample_layout at = {0, 4 * curve_cells};
  at.tile = next_array(&at.bytes, tile_bytes(threads, items, key_bytes));
  return at;
}

// `histogram` has a counter for each bucket of each tile of its chunk, and then the table.
COMMON_FUNCTION u32 histogram_counters(u32 bucket_bits, u32 chunk_bits) {
  return 1u << bucket_bits << chunk_bits;
}

// Where the arrays of scatter.cl start in shared memory, after a 64-bit displacement for each bucket.
typedef struct {
  u32 counters, table, values, keys, buckets, bytes;
} scatter_layout;

// The gathered tile overwrites the classifier's table. A stable pass has a row of counters for each warp, and
// the tile overwrites those too. Any other has one row, with a last counter for the padding.
COMMON_FUNCTION scatter_layout lay_out_scatter(u32 threads, u32 items, u32 key_bytes, u32 value_bytes,
                                               bool stable, u32 bucket_bits, u32 curve_cells) {
  const u32 buckets = 1u << bucket_bits, tile = threads * items;
  scatter_layout at = {8 * buckets, 0, 0, 0, 0, 0};
  at.table = at.counters + 4 * (stable ? threads / WARP * buckets : buckets + 4);
  at.bytes = stable ? at.counters : at.table;
  at.values = next_array(&at.bytes, tile * value_bytes);
  at.keys = next_array(&at.bytes, tile * key_bytes);
  at.buckets = next_array(&at.bytes, tile);
  const u32 table_end = at.table + classifier_table_bytes(bucket_bits, curve_cells);
  if (at.bytes < table_end) at.bytes = table_end;
  return at;
}

END_COMMON
