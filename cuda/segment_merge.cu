#include "common/sort/segmented.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int KEY_BYTES, int ITEMS>
struct segment_merge_body {
#include "kernels/segment_merge.cl"
};

LANESORT_INSTANCES(segment_merge) { LANESORT_BUILD_SINGLE_TEMPLATE(segment_merge, key_widths, tile_items); }

}  // namespace lanesort::detail
