// The instances of the counting sort.

#include "common/sort/counting.hpp"
#include "generated/count_keys_kernel.cuh"
#include "generated/find_runs_kernel.cuh"
#include "generated/write_runs_kernel.cuh"

namespace lanesort::detail {

LANESORT_INSTANCES(count_keys) { LANESORT_BUILD_DOUBLE_TEMPLATE(count_keys, counted_key_widths, both_ways); }

LANESORT_INSTANCES(find_runs) { LANESORT_BUILD_SINGLE_TEMPLATE(find_runs, counted_key_widths); }

LANESORT_INSTANCES(write_runs) { LANESORT_BUILD_SINGLE_TEMPLATE(write_runs, counted_key_widths); }

}  // namespace lanesort::detail
