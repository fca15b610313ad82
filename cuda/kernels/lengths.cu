// The instances of the steps for lanes that have lengths.

#include "common/elementwise/lengths.hpp"
#include "generated/clamp_lengths_kernel.cuh"
#include "generated/copy_prefixes_kernel.cuh"

namespace lanesort::detail {

LANESORT_INSTANCES(clamp_lengths) { LANESORT_BUILD_TEMPLATE(clamp_lengths); }

LANESORT_INSTANCES(copy_prefixes) { LANESORT_BUILD_TEMPLATE(copy_prefixes); }

}  // namespace lanesort::detail
