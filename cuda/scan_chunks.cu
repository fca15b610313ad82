#include "common/sort/kernels.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int...>
struct scan_chunks_body {
#include "kernels/scan_chunks.cl"
};

LANESORT_INSTANCES(scan_chunks) { LANESORT_BUILD_TEMPLATE(scan_chunks); }

}  // namespace lanesort::detail
