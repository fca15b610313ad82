#pragma once

// The counting sort, for long lanes of 8- and 16-bit keys without a payload: it counts each bit pattern,
// finds where its run ends, and writes the runs out. No key is moved, so it reads and writes each just once.

#include "common/sort/task.hpp"
#include "generated/count_keys_kernel.hpp"
#include "generated/find_runs_kernel.hpp"
#include "generated/write_runs_kernel.hpp"

namespace lanesort::detail {

using counted_key_widths = value_list<1, 2>;

inline constexpr kernel count_keys_kernel(count_keys_file);
inline constexpr kernel find_runs_kernel(find_runs_file);
inline constexpr kernel write_runs_kernel(write_runs_file, [](const parameter_values&) {
  return occupancy{256, 6};
});

bool suits_counting_sort(const device_profile& device, const sort_task& task);

// For lanes of one stride.
void plan_counting_sort(plan& out, const sort_task& task);

}  // namespace lanesort::detail
