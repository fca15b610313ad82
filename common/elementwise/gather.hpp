#pragma once

#include "common/runtime/plan.hpp"
#include "generated/gather_kernel.hpp"

namespace lanesort::detail {

constexpr occupancy gather_occupancy(const parameter_values& /*values*/) { return {256, 5}; }

inline constexpr kernel gather_kernel(gather_file, gather_occupancy);

// What `gather` does, without its checks and without scratch. The destination is not empty, and `axis`
// counts from its front. The indices broadcast to it, and so does the source on the other axes.
void plan_gather(plan& out, const any_view& source, const any_view& indices, const any_view& destination,
                 int axis = 0, bool fill_zeros = false);

}  // namespace lanesort::detail
