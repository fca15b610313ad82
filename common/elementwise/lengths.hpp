#pragma once

// Steps for lanes of which only a prefix counts. `lengths` is a checked per-lane operand, and no view is
// empty.

#include "common/elementwise/per_lane.hpp"
#include "common/layout/shapes.hpp"
#include "common/runtime/plan.hpp"
#include "generated/clamp_lengths_kernel.hpp"
#include "generated/copy_prefixes_kernel.hpp"

namespace lanesort::detail {

inline constexpr kernel clamp_lengths_kernel(clamp_lengths_file);
inline constexpr kernel copy_prefixes_kernel(copy_prefixes_file);

// Writes `count` integers, each clamped to [0, most], as dense u64.
void plan_clamp(plan& out, const placed_per_lane& integers, u64 count, u64 most, region words);

// The low bytes of each of these 64-bit words, as a narrower type.
any_view low_parts(const any_view& words, dtype type);

// Scratch that holds int64 lengths as int32, clamped to [0, 2^31).
any_view plan_narrow_lengths(plan& out, const any_view& lengths);

// Scratch that holds the clamped lengths as u64, in the order of a layout whose first operand is `keys`.
region plan_lane_ends(plan& out, const any_view& keys, axis_set lane, const any_view& lengths);

// For views of one shape and one width. The rest of each lane is neither read nor written.
void plan_copy_prefixes(plan& out, const any_view& source, const any_view& destination, axis_set lane,
                        const any_view& lengths);

}  // namespace lanesort::detail
