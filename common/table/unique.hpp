#pragma once

// The planner of `unique`; see kernels/table/unique/unique.h.

#include <lanesort/unique.hpp>

#include "common/runtime/plan.hpp"

namespace lanesort::detail {

// For checked operands. The keys may be empty.
void plan_unique(plan& out, const any_view& keys, const any_view& keys_out, const any_view& count_out,
                 const unique_outputs& outputs, const unique_options& options);

}  // namespace lanesort::detail
