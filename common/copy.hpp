#pragma once

#include "common/plan.hpp"
#include "kernels/copy.h"

namespace lanesort::detail {

inline constexpr kernel<copy_arguments, 2> copy_kernel("copy");

// For non-empty views of one shape and width.
void plan_copy(plan& out, const any_view& source, const any_view& destination);

}  // namespace lanesort::detail
