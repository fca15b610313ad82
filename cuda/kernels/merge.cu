// The instances of `merge`.

#include "common/sort/merge.hpp"
#include "generated/merge_paths_kernel.cuh"
#include "generated/merge_places_kernel.cuh"
#include "generated/merge_tiles_kernel.cuh"

namespace lanesort::detail {

LANESORT_INSTANCES(merge_paths) { LANESORT_BUILD_SINGLE_TEMPLATE(merge_paths, key_widths); }

LANESORT_INSTANCES(merge_places) { LANESORT_BUILD_SINGLE_TEMPLATE(merge_places, key_widths); }

LANESORT_INSTANCES(merge_tiles) {
  LANESORT_BUILD_SINGLE_TEMPLATE(merge_tiles, key_widths, merge_items, MERGES_KEYS);
  LANESORT_BUILD_SINGLE_TEMPLATE(merge_tiles, key_widths, merge_items, MERGES_VALUES);
  LANESORT_BUILD_SINGLE_TEMPLATE(merge_tiles, key_widths, merge_items, MERGES_INDICES);
}

}  // namespace lanesort::detail
