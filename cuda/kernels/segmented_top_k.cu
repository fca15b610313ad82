// The instances of segmented_top_k.

#include "common/segments/kernels.hpp"
#include "generated/number_keys_kernel.cuh"
#include "generated/take_sorted_kernel.cuh"
#include "generated/top_k_chunks_kernel.cuh"
#include "generated/top_k_teams_kernel.cuh"

namespace lanesort::detail {

LANESORT_INSTANCES(top_k_teams) {
  LANESORT_BUILD_SINGLE_TEMPLATE(top_k_teams, key_widths, false);
  LANESORT_BUILD_TEMPLATE(top_k_teams, 4, true);
}

LANESORT_INSTANCES(top_k_chunks) { LANESORT_BUILD_SINGLE_TEMPLATE(top_k_chunks, key_widths); }

LANESORT_INSTANCES(number_keys) { LANESORT_BUILD_TEMPLATE(number_keys); }

LANESORT_INSTANCES(take_sorted) { LANESORT_BUILD_SINGLE_TEMPLATE(take_sorted, key_widths); }

}  // namespace lanesort::detail
