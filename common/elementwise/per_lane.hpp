#pragma once

// Checking and placing per-lane operands, which kernels read through kernels/base/per_lane.cl.

#include <lanesort/per_lane.hpp>

#include "common/layout/shapes.hpp"
#include "common/runtime/plan.hpp"
#include "kernels/base/per_lane.h"

namespace lanesort::detail {

// Throws unless the operand is a number, or a view of its type that broadcasts to `keys` with extent 1 on the
// axes of the lane. The caller checks a number's range, and gives `entries()` to `checked_call`.
template <class T>
void check_per_lane(const char* name, const per_lane<T>& operand, const dims& keys, axis_set lane);

struct placed_per_lane {
  region memory;  // null for a number
  per_lane_operand operand;
};

// Places a checked operand beside a layout whose first operand is `keys`, which has at least one lane. It may
// take scratch.
template <class T>
placed_per_lane plan_per_lane(plan& out, const any_view& keys, const per_lane<T>& operand, axis_set lane);

}  // namespace lanesort::detail
