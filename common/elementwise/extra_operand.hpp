#pragma once

// Operands beyond the four of a layout; see `extra_operand` in kernels/base/layout.h.

#include "common/layout/layout.hpp"
#include "common/runtime/plan.hpp"

namespace lanesort::detail {

struct placed_operand {
  region memory;
  extra_operand strides;
};

// Places a non-empty view beside a layout whose first operand is `first`. The view has the shape of `first`,
// or is a per-lane operand, with extent 1 on the axes of the lane. If two strides cannot describe it, it is
// copied to scratch.
placed_operand plan_extra_operand(plan& out, const any_view& first, const any_view& view, axis_set lane);

}  // namespace lanesort::detail
