#pragma once

#include "kernels/base/layout.h"
#include "kernels/order/key_order.h"

BEGIN_COMMON

// The operands of a sort kernel's layout. The payload is the values, or else the indices.
enum { KEYS, VALUES, KEYS_OUT, PAYLOAD_OUT };

// The first member of the arguments of the kernels that sort or partition lanes.
typedef struct {
  layout shape;
  key_order order;
  u32 value_bytes;    // 0: there are no values, and any payload is the keys' positions
  u32 payload_bytes;  // as written; indices that travel as 4-byte values may be written as 8
} sort_operands;

END_COMMON
