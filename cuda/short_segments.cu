#include "common/sort/segmented.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

template <int KEY_BYTES, int STABLE, int ITEMS, int AS_DOUBLE>
struct short_segments_body {
#include "kernels/short_segments.cl"
};

LANESORT_INSTANCES(short_segments) {
  LANESORT_BUILD_DOUBLE_TEMPLATE(short_segments, key_widths, both_ways, team_items, false);
  LANESORT_BUILD_TEMPLATE(short_segments, 4, true, team_items, true);
}

}  // namespace lanesort::detail
