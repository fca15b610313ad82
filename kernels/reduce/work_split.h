#pragma once

#include "kernels/base/layout.h"
#include "kernels/base/packs.h"

BEGIN_COMMON

// The accesses that a thread has in flight.
#define LANESORT_SPLIT_ACCESSES(bytes, wide) \
  ((bytes) > 16 ? 2 : (wide) || (bytes) > 8 ? 4 : (bytes) == 2 ? 16 : 8)

// How lanes of one axis are dealt to threads. Each lane is cut into parts, and a block takes one part of each
// of several neighbouring lanes. Its threads form a grid of slots and phases. A slot is one of those lanes,
// and its phases are the threads that share it: with P of them, phase p makes the accesses p, p + P, p + 2P
// and so on.
typedef struct {
  layout shape;
  u64 lanes;
  u64 length;  // of a lane, in accesses
  // Whether memory runs across the lanes. Then neighbouring threads have neighbouring slots, and one access
  // moves an element of each of several lanes, which together make a slot. Otherwise they have neighbouring
  // phases.
  u32 across;
  u32 slots_log2;
  u32 phases_log2;
  u32 run;          // the most accesses of a thread
  u32 inner_count;  // Neighbouring blocks take this many groups of lanes if `across`, else this many parts.
  divisor by_inner_count;
  u32 busiest;  // the most accesses that any thread makes, which in a short lane are fewer than `run`
} work_split;

END_COMMON
