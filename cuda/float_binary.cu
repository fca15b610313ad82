#include "common/elementwise/operations.hpp"
#include "cuda/map.cuh"

namespace lanesort::detail {

template <int WIDE, int TILED, int BYTES, int BFLOAT>
struct float_binary_body {
#include "kernels/float_binary.cl"
};

LANESORT_INSTANCES(float_binary) { add_float_map_instances<float_binary_kernel, float_binary_body>(list); }

}  // namespace lanesort::detail
