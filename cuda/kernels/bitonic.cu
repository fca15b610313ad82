// The instances of the bitonic sort.

#include "common/sort/kernels.hpp"
#include "generated/bitonic_step_kernel.cuh"
#include "generated/bitonic_tile_kernel.cuh"

namespace lanesort::detail {

LANESORT_INSTANCES(bitonic_tile) { LANESORT_BUILD_SINGLE_TEMPLATE(bitonic_tile, key_widths); }

LANESORT_INSTANCES(bitonic_step) { LANESORT_BUILD_SINGLE_TEMPLATE(bitonic_step, key_widths); }

}  // namespace lanesort::detail
