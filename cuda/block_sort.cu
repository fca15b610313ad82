#include "common/sort/kernels.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int KEY_BYTES, int STABLE, int ITEMS>
struct block_sort_body {
#include "kernels/block_sort.cl"
};

LANESORT_INSTANCES(block_sort) {
  LANESORT_BUILD_DOUBLE_TEMPLATE(block_sort, key_widths, both_ways, tile_items);
  LANESORT_BUILD_DOUBLE_TEMPLATE(block_sort, key_widths, both_ways, shallow_tile_items);
}

}  // namespace lanesort::detail
