#pragma once

// The sorts of a CPU; see kernels/thread/serial/ordering.h. A thread sorts a tile at a time in shared memory,
// and lanes or segments of several tiles are then merged in passes.
//
//   serial_tiles, serial_merge                    for lanes
//   serial_short_lanes                            for dense lanes of a few keys
//   serial_presorted                              for lanes so long that they are radix sorted instead
//   serial_spans                                  finds where each block starts among the segments
//   serial_segment_tiles, serial_segment_merge    for segments

#include "kernels/base/offsets.h"
#include "kernels/sort/segmented/segments.h"
#include "kernels/thread/serial/ordering.h"

BEGIN_COMMON

// For `serial_short_lanes`, `tiles` and `batch` count lanes, and a tile holds several.
typedef struct {
  sort_operands operands;
  ordering_layout room;
  u64 tiles;      // of all lanes
  u32 tile_bits;  // a lane has 2^tile_bits tiles
  u32 tile;       // in keys
  u32 batch;      // the tiles of a block
  u32 unused;
} serial_tiles_arguments;

// A block writes a span of the outputs, a piece at a time.
typedef struct {
  sort_operands operands;
  ordering_layout room;
  u64 run;  // the length of the runs that are read
  u32 lane_spans;
  u32 span;
  u32 piece;
  u32 unused;
} serial_merge_arguments;

// Shared memory has a slot for each key of a piece, and one more.
typedef struct {
  sort_operands operands;
  u64 chunk;  // in keys
  u32 lane_chunks;
  u32 piece;
  u32 in_place;
  u32 moves;  // in the second launch
} serial_presorted_arguments;

// The first segment that ends after the start of a span. Where there is none, it is empty.
typedef struct {
  u64 index;
  u64 start;
  u64 end;
} span_entry;

// A span is no longer than a tile.
typedef struct {
  segment_operands operands;
  offset_list offsets;
  ordering_layout room;
  u64 spans;
  u32 span;
  u32 tile;
  u32 piece;
  u32 pass;
} serial_segments_arguments;

END_COMMON
