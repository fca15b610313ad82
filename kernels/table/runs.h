#pragma once

// What the kernels of `order_by` and `unique` share. A *run* is a sequence of neighbouring keys that tie, and
// its first key is its *head*.

#include "kernels/base/per_lane.h"
#include "kernels/block/chain.h"
#include "kernels/order/key_order.h"

BEGIN_COMMON

// How many of a table's rows take part: a number, or an entry on the device that is clamped to `extent`.
typedef struct {
  per_lane_operand length;
  u64 extent;
} row_count;

// An operand of rank 1 and of a run-time width. One that a call lacks has size 0.
typedef struct {
  u64 size;
  i64 stride;
  u32 bytes;
  u32 unused;
} flat_operand;

// The neighbouring keys that a thread compares. An odd number puts the threads in different banks.
enum { RUN_ITEMS = 17 };

// Where the arrays of a block that finds runs start in shared memory, after the tile's keys and the key on
// either side of them.
typedef struct {
  u32 marks, total, listed, bytes;
} run_tile_layout;

// There is a u32 mark for each thread, and room to list every key with `listed_bytes` for each.
COMMON_FUNCTION run_tile_layout lay_out_run_tile(u32 threads, u32 key_bytes, u32 listed_bytes) {
  run_tile_layout at = {0, 0, 0, threads * RUN_ITEMS * key_bytes + 16};
  at.marks = next_array(&at.bytes, 4 * threads);
  at.total = next_array(&at.bytes, 4);
  at.listed = next_array(&at.bytes, (threads * RUN_ITEMS + 1) * listed_bytes);
  return at;
}

END_COMMON
