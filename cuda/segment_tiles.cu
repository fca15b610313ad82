#include "common/sort/segmented.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int KEY_BYTES, int STABLE, int ITEMS, int AS_DOUBLE>
struct segment_tiles_body {
#include "kernels/segment_tiles.cl"
};

LANESORT_INSTANCES(segment_tiles) {
  LANESORT_BUILD_DOUBLE_TEMPLATE(segment_tiles, key_widths, both_ways, tile_items, false);
  LANESORT_BUILD_TEMPLATE(segment_tiles, 4, true, tile_items, true);
}

}  // namespace lanesort::detail
