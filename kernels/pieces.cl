#pragma once

// A partitioned lane consists of 2^bits pieces. A table lists where each ends, lane after lane.

#include "integers.h"

FUNCTION u64 piece_start(__global const u64* ends, u32 bits, u64 piece) {
  return (piece & (((u64)1 << bits) - 1)) == 0 ? 0 : ends[piece - 1];
}
