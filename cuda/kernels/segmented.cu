// The instances of the segmented sort.

#include "common/sort/offsets.hpp"
#include "common/sort/segmented.hpp"
#include "generated/find_descents_kernel.cuh"
#include "generated/offset_floors_kernel.cuh"
#include "generated/segment_merge_kernel.cuh"
#include "generated/segment_tiles_kernel.cuh"
#include "generated/short_segments_kernel.cuh"

namespace lanesort::detail {

LANESORT_INSTANCES(find_descents) { LANESORT_BUILD_TEMPLATE(find_descents); }

LANESORT_INSTANCES(offset_floors) { LANESORT_BUILD_TEMPLATE(offset_floors); }

LANESORT_INSTANCES(short_segments) {
  LANESORT_BUILD_DOUBLE_TEMPLATE(short_segments, key_widths, both_ways, team_items, false);
  LANESORT_BUILD_TEMPLATE(short_segments, 4, true, team_items, true);
}

LANESORT_INSTANCES(segment_tiles) {
  LANESORT_BUILD_DOUBLE_TEMPLATE(segment_tiles, key_widths, both_ways, tile_items, false);
  LANESORT_BUILD_TEMPLATE(segment_tiles, 4, true, tile_items, true);
  LANESORT_BUILD_TEMPLATE(segment_tiles, 4, false, shallow_tile_items, false);
  LANESORT_BUILD_TEMPLATE(segment_tiles, 4, true, shallow_tile_items, false);
  LANESORT_BUILD_TEMPLATE(segment_tiles, 4, true, shallow_tile_items, true);
}

LANESORT_INSTANCES(segment_merge) { LANESORT_BUILD_SINGLE_TEMPLATE(segment_merge, key_widths, tile_items); }

}  // namespace lanesort::detail
