#include "common/sort/kernels.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int KEY_BYTES, int ITEMS>
struct sample_body {
#include "kernels/sample.cl"
};

LANESORT_INSTANCES(sample) {
  LANESORT_BUILD_SINGLE_TEMPLATE(sample, wide_key_widths, tile_items);
  LANESORT_BUILD_SINGLE_TEMPLATE(sample, wide_key_widths, shallow_tile_items);
}

}  // namespace lanesort::detail
