#include "common/sort/kernels.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int KEY_BYTES, int ITEMS>
struct histogram_body {
#include "kernels/histogram.cl"
};

LANESORT_INSTANCES(histogram) {
  LANESORT_BUILD_DOUBLE_TEMPLATE(histogram, key_widths, partition_items);
  LANESORT_BUILD_TEMPLATE(histogram, 4, deep_reorder_items);
}

}  // namespace lanesort::detail
