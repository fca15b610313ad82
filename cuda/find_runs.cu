#include "common/sort/counting.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int KEY_BYTES>
struct find_runs_body {
#include "kernels/find_runs.cl"
};

LANESORT_INSTANCES(find_runs) { LANESORT_BUILD_SINGLE_TEMPLATE(find_runs, counted_key_widths); }

}  // namespace lanesort::detail
