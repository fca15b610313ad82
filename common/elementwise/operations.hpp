#pragma once

#include "common/elementwise/map.hpp"
#include "generated/float_binary_kernel.hpp"
#include "generated/integer_binary_kernel.hpp"
#include "generated/sigmoid_kernel.hpp"
#include "generated/sum_few_kernel.hpp"

namespace lanesort::detail {

inline constexpr map_kernel integer_binary_kernel(integer_binary_file, lean_map_occupancy);
inline constexpr map_kernel float_binary_kernel(float_binary_file, lean_map_occupancy);
inline constexpr map_kernel sigmoid_kernel(sigmoid_file, lean_map_occupancy);
inline constexpr map_kernel sum_few_kernel(sum_few_file, map_occupancy);

// Sums floats along an axis of one to MAP_INPUTS entries, which would leave the threads of a fold too little
// to do. `destination` has extent 1 on that axis.
void plan_sum_of_few(plan& out, const any_view& x, const any_view& destination);

}  // namespace lanesort::detail
