#include "common/sort/kernels.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int KEY_BYTES, int STABLE, int ITEMS, int AS_DOUBLE>
struct network_sort_body {
#include "kernels/network_sort.cl"
};

LANESORT_INSTANCES(network_sort) {
  for_each_value(network_items{}, [&]<int items>() {
    LANESORT_BUILD_DOUBLE_TEMPLATE(network_sort, key_widths, both_ways, items, false);
    LANESORT_BUILD_TEMPLATE(network_sort, 4, true, items, true);
  });
}

}  // namespace lanesort::detail
