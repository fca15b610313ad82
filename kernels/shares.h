#pragma once

#include "layout.h"

BEGIN_SHARED_TYPES

// The elements that one access moves, and the accesses that a thread has in flight.
#define LANESORT_SHARE_SPAN(bytes, wide) ((wide) ? 16 / (bytes) : 1)
#define LANESORT_SHARE_ACCESSES(bytes, wide) \
  ((bytes) > 20 ? 2 : (wide) || (bytes) > 8 ? 4 : (bytes) == 2 ? 16 : 8)

// How lanes of one axis are dealt to threads. A block takes one part of each of some neighbouring lanes, and
// its threads form a grid: a slot for each lane, and phases that take the part's accesses in turn.
typedef struct {
  layout shape;
  u64 lanes;
  u64 length;  // in accesses
  u32 across;  // memory, spans and neighbouring threads run across the lanes; a slot is a span of lanes
  u32 slots_log2;
  u32 phases_log2;
  u32 run;          // the most accesses of a thread
  u32 inner_count;  // of what neighbouring blocks differ in: groups of lanes if `across`, else parts
  divisor by_inner_count;
  u32 unused;
} sharing;

END_SHARED_TYPES
