#pragma once

#include "kernels/order/items.h"
#include "kernels/sort/operands.h"

BEGIN_COMMON

enum { RANKED_BATCH = 4 };

typedef struct {
  sort_operands operands;
  u32 lanes;
  u32 block_lanes;
  u32 team;  // the threads of a lane: its length, rounded up to whole batches
  divisor by_team;
  u32 unused;
} rank_sort_arguments;

// Where a block's items start in shared memory, after its values.
typedef struct {
  u32 items, bytes;
} rank_sort_layout;

// A spare item after each lane's keeps the teams of a warp in different banks.
COMMON_FUNCTION rank_sort_layout lay_out_rank_sort(u32 threads, u32 key_bytes, u32 value_bytes) {
  rank_sort_layout at = {0, threads * value_bytes};
  at.items = next_array(&at.bytes, (threads + threads / RANKED_BATCH) * item_bytes(key_bytes, true));
  return at;
}

END_COMMON
