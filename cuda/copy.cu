#include "common/copy.hpp"
#include "cuda/map.cuh"

namespace lanesort::detail {

template <int WIDE, int TILED, int BYTES, int SOURCE_BYTES>
struct copy_body {
#include "kernels/copy.cl"
};

LANESORT_INSTANCES(copy) {
  for_each_value(value_widths{},
                 [&]<int bytes>() { add_map_instances<copy_kernel, copy_body, bytes, bytes>(list); });
  add_map_instances<copy_kernel, copy_body, 8, 4>(list);
}

}  // namespace lanesort::detail
