#pragma once

#include "common/runtime/plan.hpp"
#include "generated/cumsum_kernel.hpp"

namespace lanesort::detail {

inline constexpr kernel cumsum_kernel(cumsum_file, [](const parameter_values& values) {
  return occupancy{256, values[0] == 4 ? 5 : 4};
});

// For checked, non-empty operands, which may be the same view. `axis` counts from the front.
void plan_cumsum(plan& out, const any_view& x, const any_view& destination, int axis, bool exclusive);

}  // namespace lanesort::detail
