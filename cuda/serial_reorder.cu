#include "common/sort/kernels.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int KEY_BYTES>
struct serial_reorder_body {
#include "kernels/serial_reorder.cl"
};

LANESORT_INSTANCES(serial_reorder) { LANESORT_BUILD_SINGLE_TEMPLATE(serial_reorder, key_widths); }

}  // namespace lanesort::detail
