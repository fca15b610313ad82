#include "common/top_k/kernels.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int KEY_BYTES>
struct top_k_merge_body {
#include "kernels/top_k_merge.cl"
};

LANESORT_INSTANCES(top_k_merge) { LANESORT_BUILD_SINGLE_TEMPLATE(top_k_merge, key_widths); }

}  // namespace lanesort::detail
