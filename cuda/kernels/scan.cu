// The instances of the scans.

#include "common/scan/chain.hpp"
#include "common/scan/cumsum.hpp"
#include "generated/build_level_kernel.cuh"
#include "generated/cumsum_kernel.cuh"

namespace lanesort::detail {

using number_widths = value_list<4, 8>;

LANESORT_INSTANCES(build_level) { LANESORT_BUILD_DOUBLE_TEMPLATE(build_level, number_widths, both_ways); }

LANESORT_INSTANCES(cumsum) { LANESORT_BUILD_DOUBLE_TEMPLATE(cumsum, number_widths, both_ways); }

}  // namespace lanesort::detail
