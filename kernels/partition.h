#pragma once

// A partition pass splits each segment of each lane into buckets. A segment is a lane, or a bucket of the
// pass before. It is cut into chunks, one to a block: `histogram` counts a chunk's keys by bucket,
// `scan_chunks` turns the counts into offsets, and `reorder` moves the keys. `sample` first chooses the
// buckets, unless they are digits.

#include "sort_operands.h"

BEGIN_SHARED_TYPES

enum { MAX_BUCKET_BITS = 8 };

typedef struct {
  sort_operands operands;
  u32 segment_bits;  // a lane has 2^segment_bits segments
  u32 bucket_bits;   // a segment gets 2^bucket_bits buckets, and a block has at least as many threads
  u32 chunks;        // of a segment
  u32 tile;          // a chunk is a multiple of this
  u16 digit_shift;   // where the digit starts, in a pass without rules
  u16 oversampling;  // samples for each bucket
  u16 reads_words;   // the keys are words already
  u16 claims;        // chunks claim their offsets with atomics, in any order, and there is no scan
} partition_arguments;

typedef partition_arguments sample_arguments, histogram_arguments, reorder_arguments;
typedef partition_arguments serial_histogram_arguments, serial_reorder_arguments;

typedef struct {
  u64 columns;  // one for each bucket of each segment
  u32 bucket_bits;
  u32 chunks;
  u32 width;  // the columns of a block, whose other threads share the chunks
  u32 unused;
} scan_chunks_arguments;

enum { BY_DIGIT, BY_RANGE, BY_SPLITTERS };

// How `sample` chose to split a segment. A `bucket_rule` for each bucket follows it.
typedef struct {
  u64 low;  // BY_RANGE: the buckets divide [low, high] evenly, and the outer two also take what lies beyond
  u64 high;
  u32 method;
  u32 unused[3];
} segment_rule;

typedef struct {
  u64 splitter;  // BY_SPLITTERS: node i of a search tree, whose children are 2i and 2i + 1
  u32 owner;     // A frequent key has a bucket of its own, the owner, and empty ones after it.
  u32 sharers;   // These share its keys evenly, as any cut through equal keys is in order.
} bucket_rule;

END_SHARED_TYPES
