#include "common/sort/counting.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int KEY_BYTES, int SERIAL>
struct count_keys_body {
#include "kernels/count_keys.cl"
};

LANESORT_INSTANCES(count_keys) { LANESORT_BUILD_DOUBLE_TEMPLATE(count_keys, counted_key_widths, both_ways); }

}  // namespace lanesort::detail
