#pragma once

#include "kernels/integers.h"

namespace lanesort::detail {

// The size of an `item` of kernels/items.cl.
constexpr u32 item_bytes(u32 key_bytes, bool stable) {
  return key_bytes <= 2 ? 4 : key_bytes + (stable ? 4 : 0);
}

}  // namespace lanesort::detail
