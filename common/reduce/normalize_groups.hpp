#pragma once

// Plans a group_norm of one or two launches, on kernels/reduce/normalize_groups_kernel.cl.

#include "common/reduce/group_norm_call.hpp"
#include "common/runtime/plan.hpp"

namespace lanesort::detail {

// Adds nothing and returns false if that kernel cannot take the groups, or another way is faster. `may_copy`
// says that x would be faster to read from a copy in the output.
bool try_normalize_groups(plan& out, const group_norm_call& call, region bias, bool may_copy);

}  // namespace lanesort::detail
