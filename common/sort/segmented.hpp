#pragma once

// The segmented sorts; see kernels/sort/segmented/segments.h.

#include "common/sort/sort.hpp"
#include "common/sort/task.hpp"
#include "generated/segment_merge_kernel.hpp"
#include "generated/segment_tiles_kernel.hpp"
#include "generated/short_segments_kernel.hpp"

namespace lanesort::detail {

inline constexpr int team_items = 8;

constexpr occupancy half_block(const parameter_values& key_bytes_first) {
  return {512, key_bytes_first[0] == 8 ? 1 : 2};
}

inline constexpr kernel short_segments_kernel(short_segments_file, half_block);
inline constexpr kernel segment_tiles_kernel(segment_tiles_file, [](const parameter_values& values) {
  return values[2] == shallow_tile_items ? occupancy{1024, 1} : half_block(values);
});
inline constexpr kernel segment_merge_kernel(segment_merge_file, half_block);

// For checked operands, with at least one key and one segment.
void plan_segmented_sort(plan& out, const sort_views& views, const any_view& offsets,
                         const sort_options& options);

}  // namespace lanesort::detail
