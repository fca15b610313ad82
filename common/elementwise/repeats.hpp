#pragma once

// Inputs that repeat along the output, as `binary_options::tile` allows. A repeat is a broadcast in disguise:
// an axis splits into the repeats, where the input's stride is 0, and one period.

#include "common/elementwise/map.hpp"

namespace lanesort::detail {

// As `broadcast`, but an extent above 1 that divides the shape's stays as it is.
any_view as_pattern(const char* name, const any_view& view, const dims& shape);

// As `plan_map`, for two patterns.
void plan_repeating(plan& out, const map_operation& work, const any_view& a, const any_view& b,
                    const any_view& destination);

}  // namespace lanesort::detail
