#include "cuda/shares.cuh"

namespace lanesort::detail {

template <int WIDE, int BYTES, int BFLOAT>
struct merge_moments_body {
#include "kernels/merge_moments.cl"
};

LANESORT_INSTANCES(merge_moments) {
  LANESORT_BUILD_TEMPLATE(merge_moments, 0, 4, 0);
  LANESORT_BUILD_TEMPLATE(merge_moments, 0, 8, 0);
}

}  // namespace lanesort::detail
