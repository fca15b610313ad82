#pragma once

// The kernels of `merge`, and the plan of long lanes.

#include "common/runtime/plan.hpp"
#include "generated/merge_paths_kernel.hpp"
#include "generated/merge_places_kernel.hpp"
#include "generated/merge_tiles_kernel.hpp"

namespace lanesort::detail {

inline constexpr int merge_items = 17;

inline constexpr kernel merge_paths_kernel(merge_paths_file);
inline constexpr kernel merge_places_kernel(merge_places_file);
inline constexpr kernel merge_tiles_kernel(merge_tiles_file, [](const parameter_values& values) {
  return occupancy{256, values[2] == MERGES_INDICES ? 5 : values[0] == 8 || values[0] == 1 ? 6 : 8};
});

// Plans the merge of lanes in tiles. It sets `tile` and `tiles`, and takes scratch for `paths`.
void plan_merge_tiles(plan& out, merge_arguments a, merge_buffers buffers, u32 key_bytes);

}  // namespace lanesort::detail
