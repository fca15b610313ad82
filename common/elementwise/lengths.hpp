#pragma once

// Steps for lanes of which only a prefix counts. `lengths` is a checked per-lane operand, and no view is
// empty.

#include "common/layout/shapes.hpp"
#include "common/runtime/plan.hpp"
#include "generated/clamp_lengths_kernel.hpp"
#include "generated/copy_prefixes_kernel.hpp"

namespace lanesort::detail {

inline constexpr kernel clamp_lengths_kernel(clamp_lengths_file);
inline constexpr kernel copy_prefixes_kernel(copy_prefixes_file);

// Scratch that holds the clamped lengths as u64, in the order of a layout whose first operand is `keys`.
region plan_lane_ends(plan& out, const any_view& keys, axis_set lane, const any_view& lengths);

// For views of one shape and one width. The rest of each lane is neither read nor written.
void plan_copy_prefixes(plan& out, const any_view& source, const any_view& destination, axis_set lane,
                        const any_view& lengths);

}  // namespace lanesort::detail
