#include "common/sort/kernels.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int KEY_BYTES>
struct bitonic_tile_body {
#include "kernels/bitonic_tile.cl"
};

LANESORT_INSTANCES(bitonic_tile) { LANESORT_BUILD_SINGLE_TEMPLATE(bitonic_tile, key_widths); }

}  // namespace lanesort::detail
