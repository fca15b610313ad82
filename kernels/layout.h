#pragma once

#include "integers.h"

BEGIN_SHARED_TYPES

enum { MAX_RANK = 16, MAX_OPERANDS = 4 };

// Divides numbers below 2^31 by a constant with a multiplication and a shift.
typedef struct {
  u32 multiplier;
  u32 shift;
} divisor;

typedef struct {
  u64 extent;
  divisor by_extent;
  i64 stride[MAX_OPERANDS];  // in elements
} layout_axis;

// Where the elements of up to four operands of one shape lie. Axis 0 is the fastest; the rank is at least 1.
typedef struct {
  layout_axis axis[MAX_RANK];
  u32 rank;
  u32 lane_rank;  // this many of the first axes make a lane, and the others count lanes
} layout;

END_SHARED_TYPES
