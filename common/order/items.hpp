#pragma once

#include "common/runtime/profile.hpp"
#include "kernels/order/items.h"

namespace lanesort::detail {

// The parameter AS_DOUBLE of kernels/order/items.cl. `stable` is its WITH_POSITIONS.
constexpr bool items_are_doubles(const device_profile& device, u32 key_bytes, bool stable) {
  return device.fast_double && key_bytes == 4 && stable;
}

}  // namespace lanesort::detail
