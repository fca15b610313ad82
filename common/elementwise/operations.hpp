#pragma once

#include "common/elementwise/map.hpp"
#include "kernels/binary.h"

namespace lanesort::detail {

inline constexpr map_kernel integer_binary_kernel("integer_binary", {"WIDE", "TILED", "BYTES"},
                                                  map_occupancy);
inline constexpr map_kernel float_binary_kernel("float_binary", {"WIDE", "TILED", "BYTES", "BFLOAT"},
                                                map_occupancy);
inline constexpr map_kernel sigmoid_kernel("sigmoid", {"WIDE", "TILED", "BYTES", "BFLOAT"}, map_occupancy);

}  // namespace lanesort::detail
