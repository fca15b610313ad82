#pragma once

// The bitonic sort of any length. Every comparator puts the lesser element first, so those that reach past a
// lane's end have nothing to do and no padding is stored. An index counts as if each lane were padded to
// 2^lane_bits places. Stage s merges sorted runs into runs of 2^s, in steps of falling distance.

#include "kernels/sort/operands.h"

BEGIN_COMMON

typedef struct {
  sort_operands operands;  // lanes of any rank
  u64 lanes;
  u64 length;
  u32 lane_bits;
  u32 tile_bits;
  u32 stage;     // this launch works towards sorted runs of 2^stage
  u32 distance;  // bitonic_step: its comparators join elements 2^distance apart
  u32 stable;    // positions break ties
  u32 unused;
} bitonic_arguments;

// A tile's keys start its shared memory, and their positions follow if it is stable.
typedef struct {
  u32 positions, bytes;
} bitonic_tile_layout;

COMMON_FUNCTION bitonic_tile_layout lay_out_bitonic_tile(u32 tile_bits, u32 key_bytes, bool stable) {
  bitonic_tile_layout at = {0, key_bytes << tile_bits};
  at.positions = next_array(&at.bytes, stable ? 8u << tile_bits : 0);
  return at;
}

END_COMMON
