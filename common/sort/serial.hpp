#pragma once

// The sorts of a device that `runs_serially`; see kernels/sort/serial/serial_sort.h.

#include "common/sort/task.hpp"
#include "kernels/sort/segmented/segments.h"

namespace lanesort::detail {

// For lanes of one stride.
void plan_serial_sort(plan& out, const sort_task& task);

void plan_serial_segments(plan& out, const sort_task& task, const segment_operands& operands,
                          const any_view& offsets);

}  // namespace lanesort::detail
