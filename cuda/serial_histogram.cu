#include "common/sort/kernels.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int KEY_BYTES>
struct serial_histogram_body {
#include "kernels/serial_histogram.cl"
};

LANESORT_INSTANCES(serial_histogram) { LANESORT_BUILD_SINGLE_TEMPLATE(serial_histogram, key_widths); }

}  // namespace lanesort::detail
