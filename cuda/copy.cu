#include "common/copy.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int...>
struct copy_body {
#include "kernels/copy.cl"
};

LANESORT_INSTANCES(copy) { LANESORT_BUILD_TEMPLATE(copy); }

}  // namespace lanesort::detail
