#include "common/sort/kernels.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int KEY_BYTES, int STABLE, int ITEMS, int AS_DOUBLE>
struct block_sort_body {
#include "kernels/block_sort.cl"
};

LANESORT_INSTANCES(block_sort) {
  LANESORT_BUILD_DOUBLE_TEMPLATE(block_sort, key_widths, both_ways, tile_items, false);
  LANESORT_BUILD_TEMPLATE(block_sort, 4, true, tile_items, true);
  LANESORT_BUILD_DOUBLE_TEMPLATE(block_sort, key_widths, both_ways, shallow_tile_items, false);
  LANESORT_BUILD_TEMPLATE(block_sort, 4, true, shallow_tile_items, true);
}

}  // namespace lanesort::detail
