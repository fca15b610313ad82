#pragma once

// The sorts of a device that `runs_serially`; see kernels/sort/serial/serial_sort.h.

#include "common/sort/task.hpp"
#include "kernels/sort/segmented/segments.h"

namespace lanesort::detail {

// The radix sort, for those long lanes that are not in order already.
bool suits_serial_radix_sort(const device_profile& device, const sort_task& task);
void plan_serial_radix_sort(plan& out, const sort_task& task);

// Tiles and merges, for lanes of one stride.
void plan_serial_sort(plan& out, const sort_task& task);

void plan_serial_segments(plan& out, const sort_task& task, const segment_operands& operands,
                          const any_view& offsets);

}  // namespace lanesort::detail
