// The CUDA instance of every_helper_kernel.cl.

#include "generated/every_helper_kernel.cuh"
#include "tests/every_helper.hpp"

namespace lanesort::detail {

LANESORT_INSTANCES(every_helper) { LANESORT_BUILD_TEMPLATE(every_helper); }

}  // namespace lanesort::detail
