#pragma once

// The segmented sorts; see kernels/segments.h.

#include "common/sort/sort.hpp"
#include "common/sort/task.hpp"
#include "kernels/segments.h"

namespace lanesort::detail {

inline constexpr int team_items = 8;

constexpr occupancy half_block(const parameter_values& key_bytes_first) {
  return {512, key_bytes_first[0] == 8 ? 1 : 2};
}

inline constexpr kernel<find_descents_arguments, 2> find_descents_kernel("find_descents");
inline constexpr kernel<offset_floors_arguments, 4> offset_floors_kernel("offset_floors");
inline constexpr kernel<short_segments_arguments, 8> short_segments_kernel("short_segments", on_chip_names,
                                                                           half_block);
inline constexpr kernel<segment_tiles_arguments, 8> segment_tiles_kernel("segment_tiles", on_chip_names,
                                                                         half_block);
inline constexpr kernel<segment_merge_arguments, 6> segment_merge_kernel("segment_merge",
                                                                         {"KEY_BYTES", "ITEMS"}, half_block);

// For checked operands, with at least one key and one segment.
void plan_segmented_sort(plan& out, const sort_views& views, const any_view& offsets,
                         const sort_options& options);

}  // namespace lanesort::detail
