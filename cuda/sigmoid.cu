#include "common/elementwise/operations.hpp"
#include "cuda/map.cuh"

namespace lanesort::detail {

template <int WIDE, int TILED, int BYTES, int BFLOAT>
struct sigmoid_body {
#include "kernels/sigmoid.cl"
};

LANESORT_INSTANCES(sigmoid) { add_float_map_instances<sigmoid_kernel, sigmoid_body>(list); }

}  // namespace lanesort::detail
