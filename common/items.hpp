#pragma once

#include "common/profile.hpp"

namespace lanesort::detail {

// The size of an `item` of kernels/items.cl.
constexpr u32 item_bytes(u32 key_bytes, bool stable) {
  return key_bytes <= 2 ? 4 : key_bytes + (stable ? 4 : 0);
}

// Its parameter AS_DOUBLE.
constexpr bool items_are_doubles(const device_profile& device, u32 key_bytes, bool stable) {
  return device.fast_double && key_bytes == 4 && stable;
}

}  // namespace lanesort::detail
