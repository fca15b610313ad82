#pragma once

// The sort by regular sampling; see kernels/sort/regular/regular.h.

#include "common/sort/task.hpp"

namespace lanesort::detail {

// For lanes without lengths, of which one block could sort `tile` keys. The samples must fit one tile, and
// they grow with the square of the length.
bool suits_regular_sort(const device_profile& device, const sort_task& task, u64 tile);

void plan_regular_sort(plan& out, const sort_task& task);

}  // namespace lanesort::detail
