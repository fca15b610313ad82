#pragma once

// The arguments of philox_kernel.cl, which makes the numbers of `uniform`.

#include "kernels/base/layout.h"

BEGIN_COMMON

enum { PHILOX_OUT, PHILOX_SEEDS, PHILOX_STEPS };

typedef struct {
  layout shape;
  u64 count;
  u64 step;  // for all elements, if `step_bytes` is 0
  u16 seed_bytes;
  u16 seeds_are_signed;
  u16 step_bytes;
  u16 steps_are_signed;
} philox_arguments;

END_COMMON
