#pragma once

#include "common/runtime/kernel.hpp"
#include "generated/bisect_kernel.hpp"
#include "generated/build_index_kernel.hpp"
#include "generated/descend_kernel.hpp"
#include "generated/descend_near_kernel.hpp"

namespace lanesort::detail {

inline constexpr kernel bisect_kernel(bisect_file);
inline constexpr kernel build_index_kernel(build_index_file);
inline constexpr kernel descend_kernel(descend_file, [](const parameter_values& values) {
  return occupancy{512, values[0] == 8 ? 1 : 2};
});
inline constexpr kernel descend_near_kernel(descend_near_file, [](const parameter_values& values) {
  return occupancy{512, values[0] == 8 ? 2 : 4};
});

}  // namespace lanesort::detail
