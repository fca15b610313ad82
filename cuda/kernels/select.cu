// The instances of top-k.

#include "common/select/kernels.hpp"
#include "generated/top_k_collect_kernel.cuh"
#include "generated/top_k_count_kernel.cuh"
#include "generated/top_k_emit_kernel.cuh"
#include "generated/top_k_filter_kernel.cuh"
#include "generated/top_k_merge_kernel.cuh"
#include "generated/top_k_network_kernel.cuh"

namespace lanesort::detail {

LANESORT_INSTANCES(top_k_network) {
  for_each_pair(kept_counts{}, both_ways{}, [&]<int kept, int masked>() {
    LANESORT_BUILD_SINGLE_TEMPLATE(top_k_network, key_widths, kept, false, masked);
    LANESORT_BUILD_TEMPLATE(top_k_network, 4, kept, true, masked);
  });
}

LANESORT_INSTANCES(top_k_filter) { LANESORT_BUILD_DOUBLE_TEMPLATE(top_k_filter, key_widths, both_ways); }

LANESORT_INSTANCES(top_k_merge) { LANESORT_BUILD_SINGLE_TEMPLATE(top_k_merge, key_widths); }

LANESORT_INSTANCES(top_k_count) { LANESORT_BUILD_SINGLE_TEMPLATE(top_k_count, key_widths); }

LANESORT_INSTANCES(top_k_collect) { LANESORT_BUILD_SINGLE_TEMPLATE(top_k_collect, key_widths); }

LANESORT_INSTANCES(top_k_emit) { LANESORT_BUILD_SINGLE_TEMPLATE(top_k_emit, key_widths); }

}  // namespace lanesort::detail
