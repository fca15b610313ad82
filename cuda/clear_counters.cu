#include "common/clear_counters.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int...>
struct clear_counters_body {
#include "kernels/clear_counters.cl"
};

LANESORT_INSTANCES(clear_counters) { LANESORT_BUILD_TEMPLATE(clear_counters); }

}  // namespace lanesort::detail
