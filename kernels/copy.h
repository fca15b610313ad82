#pragma once

#include "layout.h"

BEGIN_SHARED_TYPES

typedef struct {
  layout shape;  // operands: the destination, the source
  u64 count;
  u32 element_bytes;
  u32 unused;
} copy_arguments;

END_SHARED_TYPES
