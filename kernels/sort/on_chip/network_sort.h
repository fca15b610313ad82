#pragma once

#include "kernels/block/tile.h"
#include "kernels/order/items.h"
#include "kernels/sort/operands.h"

BEGIN_COMMON

// How a block's threads walk its lanes in global memory.
enum {
  WALK_PACKED,        // every operand holds lane after lane without gaps
  WALK_ALONG_LANES,   // neighbouring threads take neighbouring elements of a lane
  WALK_ACROSS_LANES,  // neighbouring threads take neighbouring lanes
};

typedef struct {
  sort_operands operands;
  u64 lanes;
  u32 team_bits;  // a lane has 2^team_bits threads, of one warp
  u32 walk;
} network_sort_arguments;

// Where the arrays of a block's shared memory start, after its keys.
typedef struct {
  u32 origins, values, swapped, bytes;
} network_sort_layout;

// `swaps` says whether teams swap their items through shared memory.
COMMON_FUNCTION network_sort_layout lay_out_network_sort(u32 elements, u32 key_bytes, bool with_positions,
                                                         u32 value_bytes, bool swaps) {
  const u32 slots = (padded_slot(elements) + 15) / 16 * 16;
  network_sort_layout at = {0, 0, 0, slots * key_bytes};
  at.origins = next_array(&at.bytes, with_positions ? 4 * slots : 0);
  at.values = next_array(&at.bytes, value_bytes * slots);
  at.swapped = next_array(&at.bytes, swaps ? elements * item_bytes(key_bytes, with_positions) : 0);
  return at;
}

END_COMMON
