#pragma once

#include "kernels/base/integers.h"

BEGIN_COMMON

typedef struct {
  u64 count;
} clear_counters_arguments;

END_COMMON
