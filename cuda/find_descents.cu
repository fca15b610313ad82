#include "common/sort/segmented.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int...>
struct find_descents_body {
#include "kernels/find_descents.cl"
};

LANESORT_INSTANCES(find_descents) { LANESORT_BUILD_TEMPLATE(find_descents); }

}  // namespace lanesort::detail
