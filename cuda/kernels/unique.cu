// The instances of `unique`.

#include "common/table/kernels.hpp"
#include "generated/close_runs_kernel.cuh"
#include "generated/find_first_ties_kernel.cuh"
#include "generated/group_inverse_kernel.cuh"
#include "generated/list_runs_kernel.cuh"
#include "generated/look_up_inverse_kernel.cuh"
#include "generated/scatter_inverse_kernel.cuh"
#include "generated/tally_keys_kernel.cuh"
#include "generated/write_tally_kernel.cuh"

namespace lanesort::detail {

LANESORT_INSTANCES(find_first_ties) {
  LANESORT_BUILD_SINGLE_TEMPLATE(find_first_ties, key_widths, streamed_items(first));
}

LANESORT_INSTANCES(list_runs) { LANESORT_BUILD_SINGLE_TEMPLATE(list_runs, key_widths, RUN_ITEMS); }

LANESORT_INSTANCES(close_runs) { LANESORT_BUILD_TEMPLATE(close_runs); }

LANESORT_INSTANCES(group_inverse) { LANESORT_BUILD_TEMPLATE(group_inverse, scattered_items); }

LANESORT_INSTANCES(scatter_inverse) { LANESORT_BUILD_TEMPLATE(scatter_inverse, scattered_items); }

LANESORT_INSTANCES(tally_keys) {
  LANESORT_BUILD_SINGLE_TEMPLATE(tally_keys, key_widths, streamed_items(first));
}

LANESORT_INSTANCES(write_tally) { LANESORT_BUILD_SINGLE_TEMPLATE(write_tally, key_widths); }

LANESORT_INSTANCES(look_up_inverse) {
  LANESORT_BUILD_SINGLE_TEMPLATE(look_up_inverse, key_widths, streamed_items(first));
}

}  // namespace lanesort::detail
