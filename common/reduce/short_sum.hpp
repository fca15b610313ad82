#pragma once

// Plans the sums of kernels/reduce/short_sum.cl, which gives each thread whole lanes.

#include "common/runtime/plan.hpp"
#include "kernels/base/layout.h"

namespace lanesort::detail {

// Sums along the axes of `shape` on which operand 1, the destination, has stride 0. Returns false, and
// adds nothing, unless those make one short axis and that is faster than a fold.
bool try_short_sum(plan& out, dtype type, layout shape, region source, region destination);

}  // namespace lanesort::detail
