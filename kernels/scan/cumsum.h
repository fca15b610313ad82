#pragma once

// `cumsum` gives each block a *strip*, a power of two of neighbouring lanes, which it scans tile after tile.
// Each lane has a team of threads, and each thread a window of its lane's part of the tile. A long lane is
// cut into chunks, one for each block. A chunk learns the sum before it from a chain if the strip is one
// lane, and else from the totals of an earlier launch.

#include "kernels/base/layout.h"
#include "kernels/block/chain.h"

BEGIN_COMMON

enum { CUMSUM_IN, CUMSUM_OUT };

// How the bits of an element stand for a number. Unsigned integers, and floats of 4 and 8 bytes, are plain.
enum { PLAIN_ELEMENTS, SIGNED_ELEMENTS, BOOL_ELEMENTS, HALF_ELEMENTS, BFLOAT16_ELEMENTS };

typedef struct {
  u32 bytes;
  u32 kind;
  u32 across;  // whether neighbouring threads access neighbouring lanes, not neighbours in one lane
  u32 unused;
} cumsum_operand;

typedef struct {
  layout shape;
  u64 lanes;
  tile_chain chain;
  cumsum_operand in;
  cumsum_operand out;
  u32 team_bits;
  u32 strip_bits;  // a strip has 2^strip_bits lanes
  u32 items;       // of a window. It is odd, which keeps a warp's windows in different banks.
  u32 pitch;       // from one lane to the next in shared memory
  u32 chunks;      // of a lane
  u32 tiles;       // of a chunk
  u32 exclusive;
  u32 unused;
} cumsum_arguments;

// Shared memory holds the tile, and then a total for each lane.
COMMON_FUNCTION u32 cumsum_slots(u32 strip_lanes, u32 pitch) { return strip_lanes * (pitch + 1); }

END_COMMON
