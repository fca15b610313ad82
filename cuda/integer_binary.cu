#include "common/elementwise/operations.hpp"
#include "cuda/map.cuh"

namespace lanesort::detail {

template <int WIDE, int TILED, int BYTES>
struct integer_binary_body {
#include "kernels/integer_binary.cl"
};

LANESORT_INSTANCES(integer_binary) {
  for_each_value(key_widths{}, [&]<int bytes>() {
    add_map_instances<integer_binary_kernel, integer_binary_body, bytes>(list);
  });
}

}  // namespace lanesort::detail
