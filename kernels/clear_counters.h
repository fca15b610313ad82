#pragma once

#include "integers.h"

BEGIN_SHARED_TYPES

typedef struct {
  u64 count;
} clear_counters_arguments;

END_SHARED_TYPES
