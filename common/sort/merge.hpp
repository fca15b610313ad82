#pragma once

// The kernels of `merge`.

#include "common/runtime/kernel.hpp"
#include "generated/merge_paths_kernel.hpp"
#include "generated/merge_places_kernel.hpp"
#include "generated/merge_tiles_kernel.hpp"

namespace lanesort::detail {

inline constexpr int merge_items = 17;

inline constexpr kernel merge_paths_kernel(merge_paths_file);
inline constexpr kernel merge_places_kernel(merge_places_file);
inline constexpr kernel merge_tiles_kernel(merge_tiles_file, [](const parameter_values& values) {
  return occupancy{256, values[0] == 8 || values[0] == 1 ? 6 : 8};
});

}  // namespace lanesort::detail
