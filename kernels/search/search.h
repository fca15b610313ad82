#pragma once

// `searchsorted` of many queries in one lane descends through three stages, each of which narrows a query's
// *place*, the index that is its result, to a *span* of a power of two of neighbouring keys:
//
//   the top     a binary tree in shared memory, of the last keys of the longest spans
//   the index   levels in scratch, each of the last words of shorter spans, in nodes of one memory sector
//   a leaf      the shortest span, in the keys themselves
//
// The last key of the lane stands in for all that lie beyond it.

#include "kernels/base/layout.h"
#include "kernels/base/per_lane.h"
#include "kernels/order/key_order.h"

BEGIN_COMMON

// The operands of the layout, which has the output's shape. A lane of it is all the queries that search the
// same keys, so the last two have stride 0 along it.
enum { SEARCH_OUT, SEARCH_QUERIES, SEARCH_KEYS, SEARCH_LENGTHS };

// The queries of a thread, which descend side by side.
enum { SEARCH_ITEMS = 4 };

typedef struct {
  layout shape;
  key_order order;
  per_lane_operand lengths;  // indexed by an offset of SEARCH_LENGTHS
  u64 capacity;              // the keys of a lane, before its length limits them
  i64 key_stride;
  u32 right;  // whether a query goes after the keys that equal it
  u32 index_bytes;
} search_operands;

typedef struct {
  search_operands operands;
  u64 count;  // of the searches
  u64 step;   // above 1, search i is of query min(i * step, last), and its result goes to place i
  u64 last;
} bisect_arguments;

typedef struct {
  search_operands operands;
  u64 queries;      // of a lane
  u32 blocks;       // of a lane
  u32 top_bits;     // the levels of the top
  u32 levels;       // of the index
  u32 leaf_bits;    // a leaf has 2^leaf_bits keys
  u32 index_words;  // of a lane
  u32 unused;
} descent_arguments;

// A node is 32 bytes of words.
COMMON_FUNCTION u32 index_node_bits(u32 key_bytes) { return key_bytes == 8 ? 2 : 3; }

// The words of a level whose spans have 2^span_bits keys. Levels lie in scratch from the highest down.
COMMON_FUNCTION u32 index_level_words(u32 length, u32 span_bits, u32 key_bytes) {
  return ((length - 1) >> span_bits | ((1u << index_node_bits(key_bytes)) - 1)) + 1;
}

END_COMMON
