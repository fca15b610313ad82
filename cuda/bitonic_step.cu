#include "common/sort/kernels.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int KEY_BYTES>
struct bitonic_step_body {
#include "kernels/bitonic_step.cl"
};

LANESORT_INSTANCES(bitonic_step) { LANESORT_BUILD_SINGLE_TEMPLATE(bitonic_step, key_widths); }

}  // namespace lanesort::detail
