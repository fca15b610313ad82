// The instances of the kernels that finish the sample sort's oversize buckets.

#include "common/sort/kernels.hpp"
#include "generated/list_lanes_kernel.cuh"
#include "generated/oversize_merge_kernel.cuh"
#include "generated/oversize_radix_kernel.cuh"

namespace lanesort::detail {

LANESORT_INSTANCES(oversize_merge) {
  LANESORT_BUILD_DOUBLE_TEMPLATE(oversize_merge, wide_key_widths, both_ways, shallow_tile_items, false);
  LANESORT_BUILD_TEMPLATE(oversize_merge, 4, true, shallow_tile_items, true);
}

LANESORT_INSTANCES(oversize_radix) {
  LANESORT_BUILD_SINGLE_TEMPLATE(oversize_radix, wide_key_widths, 0, oversize_radix_items);
  LANESORT_BUILD_DOUBLE_TEMPLATE(oversize_radix, wide_key_widths, value_widths, oversize_radix_items);
}

LANESORT_INSTANCES(list_lanes) { LANESORT_BUILD_SINGLE_TEMPLATE(list_lanes, wide_key_widths); }

}  // namespace lanesort::detail
