#pragma once

// The descriptor: how a kernel is told where the elements of its strided operands lie.

#include "kernels/base/integers.h"

BEGIN_COMMON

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

// A fifth or later operand of a layout. OpenCL's 1,024 bytes of arguments have no room for all its strides,
// so it has one from lane to lane and one along a lane. The host copies an operand that these cannot
// describe.
typedef struct {
  i64 lane_stride;
  i64 stride;
} extra_operand;

END_COMMON
