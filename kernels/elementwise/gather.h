#pragma once

#include "kernels/base/layout.h"

BEGIN_COMMON

enum { GATHER_OUT, GATHER_INDICES, GATHER_SOURCE };

// The elements that a thread has in flight.
enum { GATHERED_ITEMS = 4 };

typedef struct {
  layout shape;  // of the output; the source does not move along the axis that the indices choose from
  u64 count;
  u64 source_length;  // along that axis
  i64 source_stride;
  u32 index_bytes;
  u32 fill;  // each 32 bits of an element whose index is out of range
} gather_arguments;

END_COMMON
