#include "cuda/shares.cuh"

namespace lanesort::detail {

template <int WIDE, int BYTES, int BFLOAT>
struct sum_body {
#include "kernels/sum.cl"
};

LANESORT_INSTANCES(sum) { add_share_instances<sum_kernel, sum_body>(list); }

}  // namespace lanesort::detail
