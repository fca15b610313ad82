#include "common/sort/counting.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int KEY_BYTES>
struct write_runs_body {
#include "kernels/write_runs.cl"
};

LANESORT_INSTANCES(write_runs) { LANESORT_BUILD_SINGLE_TEMPLATE(write_runs, counted_key_widths); }

}  // namespace lanesort::detail
