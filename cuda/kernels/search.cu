// The instances of `searchsorted`.

#include "common/search/kernels.hpp"
#include "generated/bisect_kernel.cuh"
#include "generated/build_index_kernel.cuh"
#include "generated/descend_kernel.cuh"
#include "generated/descend_near_kernel.cuh"

namespace lanesort::detail {

LANESORT_INSTANCES(bisect) { LANESORT_BUILD_SINGLE_TEMPLATE(bisect, key_widths); }

LANESORT_INSTANCES(build_index) { LANESORT_BUILD_SINGLE_TEMPLATE(build_index, key_widths); }

LANESORT_INSTANCES(descend) { LANESORT_BUILD_SINGLE_TEMPLATE(descend, key_widths); }

LANESORT_INSTANCES(descend_near) { LANESORT_BUILD_SINGLE_TEMPLATE(descend_near, key_widths); }

}  // namespace lanesort::detail
