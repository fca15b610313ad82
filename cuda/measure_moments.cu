#include "cuda/shares.cuh"

namespace lanesort::detail {

template <int WIDE, int BYTES, int BFLOAT>
struct measure_moments_body {
#include "kernels/measure_moments.cl"
};

LANESORT_INSTANCES(measure_moments) {
  add_share_instances<measure_moments_kernel, measure_moments_body>(list);
}

}  // namespace lanesort::detail
