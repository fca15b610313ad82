#pragma once

// The size of an `item` of items.cl.

#include "kernels/base/integers.h"

BEGIN_COMMON

#define LANESORT_ITEM_LIMBS(key_bytes, with_positions) \
  ((key_bytes) <= 2 ? 1 : (key_bytes) / 4 + (with_positions))

COMMON_FUNCTION u32 item_bytes(u32 key_bytes, bool with_positions) {
  return 4 * LANESORT_ITEM_LIMBS(key_bytes, with_positions ? 1 : 0);
}

END_COMMON
