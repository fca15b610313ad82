#pragma once

#include "kernels/base/layout.h"

BEGIN_COMMON

enum { EXTRA_OPERANDS = 4, ALL_OPERANDS = 8, SEARCHED_KEYS = 100 };

typedef struct {
  layout shape;
  extra_operand extra[EXTRA_OPERANDS];
} every_helper_arguments;

// Each ascends.
typedef struct {
  u64 wide[SEARCHED_KEYS];
  u32 narrow[SEARCHED_KEYS];
} searched_keys;

// What the kernel finds for one element. The sums are of the elements before it in its lane.
typedef struct {
  u64 wide_sum;
  u32 narrow_sum;
  float float_sum;
  u32 narrow_below;
  u32 wide_up_to;
  u32 operands[ALL_OPERANDS];
} helper_results;

END_COMMON
