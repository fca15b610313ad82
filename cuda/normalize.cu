#include "cuda/shares.cuh"

namespace lanesort::detail {

template <int WIDE, int BYTES, int BFLOAT>
struct normalize_body {
#include "kernels/normalize.cl"
};

LANESORT_INSTANCES(normalize) { add_share_instances<normalize_kernel, normalize_body>(list); }

}  // namespace lanesort::detail
