#pragma once

#include "common/elementwise/map.hpp"
#include "generated/float_binary_kernel.hpp"
#include "generated/integer_binary_kernel.hpp"
#include "generated/sigmoid_kernel.hpp"

namespace lanesort::detail {

inline constexpr map_kernel integer_binary_kernel(integer_binary_file, map_occupancy);
inline constexpr map_kernel float_binary_kernel(float_binary_file, map_occupancy);
inline constexpr map_kernel sigmoid_kernel(sigmoid_file, map_occupancy);

}  // namespace lanesort::detail
