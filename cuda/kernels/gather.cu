// The instances of `gather`.

#include "common/elementwise/gather.hpp"
#include "generated/gather_kernel.cuh"

namespace lanesort::detail {

LANESORT_INSTANCES(gather) { LANESORT_BUILD_SINGLE_TEMPLATE(gather, value_widths); }

}  // namespace lanesort::detail
