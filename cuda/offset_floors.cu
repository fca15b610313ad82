#include "common/sort/segmented.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int...>
struct offset_floors_body {
#include "kernels/offset_floors.cl"
};

LANESORT_INSTANCES(offset_floors) { LANESORT_BUILD_TEMPLATE(offset_floors); }

}  // namespace lanesort::detail
