#include "common/top_k/kernels.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int KEY_BYTES, int KEPT, int AS_DOUBLE>
struct top_k_network_body {
#include "kernels/top_k_network.cl"
};

LANESORT_INSTANCES(top_k_network) {
  LANESORT_BUILD_DOUBLE_TEMPLATE(top_k_network, key_widths, kept_counts, false);
  for_each_value(kept_counts{}, [&]<int kept>() { LANESORT_BUILD_TEMPLATE(top_k_network, 4, kept, true); });
}

}  // namespace lanesort::detail
