#include "common/sort/kernels.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int KEY_BYTES, int VALUE_BYTES, int STABLE, int ITEMS>
struct reorder_body {
#include "kernels/reorder.cl"
};

LANESORT_INSTANCES(reorder) {
  LANESORT_BUILD_SINGLE_TEMPLATE(reorder, wide_key_widths, 0, false, reorder_items(first, 0));
  LANESORT_BUILD_SINGLE_TEMPLATE(reorder, wide_key_widths, 0, false, 8);
  LANESORT_BUILD_TEMPLATE(reorder, 4, 4, true, 8);
  LANESORT_BUILD_TEMPLATE(reorder, 4, 0, false, deep_reorder_items);
  LANESORT_BUILD_SINGLE_TEMPLATE(reorder, key_widths, 0, true, reorder_items(first, 0));
  LANESORT_BUILD_DOUBLE_TEMPLATE(reorder, key_widths, value_widths, true, reorder_items(first, second));
}

}  // namespace lanesort::detail
