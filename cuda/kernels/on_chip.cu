// The instances of the sorts that take one launch.

#include "common/sort/kernels.hpp"
#include "generated/block_sort_kernel.cuh"
#include "generated/network_sort_kernel.cuh"
#include "generated/rank_sort_kernel.cuh"

namespace lanesort::detail {

LANESORT_INSTANCES(rank_sort) { LANESORT_BUILD_SINGLE_TEMPLATE(rank_sort, key_widths); }

LANESORT_INSTANCES(network_sort) {
  for_each_value(network_items{}, [&]<int items>() {
    LANESORT_BUILD_DOUBLE_TEMPLATE(network_sort, key_widths, both_ways, items, false);
    LANESORT_BUILD_TEMPLATE(network_sort, 4, true, items, true);
  });
}

LANESORT_INSTANCES(block_sort) {
  LANESORT_BUILD_DOUBLE_TEMPLATE(block_sort, key_widths, both_ways, tile_items, false);
  LANESORT_BUILD_TEMPLATE(block_sort, 4, true, tile_items, true);
  LANESORT_BUILD_DOUBLE_TEMPLATE(block_sort, key_widths, both_ways, shallow_tile_items, false);
  LANESORT_BUILD_TEMPLATE(block_sort, 4, true, shallow_tile_items, true);
}

}  // namespace lanesort::detail
