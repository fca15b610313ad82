// The instances of the elementwise operations.

#include "common/elementwise/clear_counters.hpp"
#include "common/elementwise/copy.hpp"
#include "common/elementwise/operations.hpp"
#include "generated/clear_counters_kernel.cuh"
#include "generated/copy_kernel.cuh"
#include "generated/float_binary_kernel.cuh"
#include "generated/integer_binary_kernel.cuh"
#include "generated/sigmoid_kernel.cuh"
#include "generated/sum_few_kernel.cuh"

namespace lanesort::detail {

// Adds each path of an elementwise kernel, for one element type.
template <const auto& kernel, template <int...> class Body, int bytes, int... others>
void add_map_instances(instance_list& list) {
  for_each_pair(both_ways{}, both_ways{}, [&]<int wide, int tiled>() {
    if constexpr (!wide || bytes <= WIDEST_IN_VECTOR)
      add_instance<kernel, Body, wide, tiled, bytes, others...>(list);
  });
}

// The same for each float type, as the parameters BYTES and BFLOAT.
template <const auto& kernel, template <int...> class Body>
void add_float_map_instances(instance_list& list) {
  for_each_value(float_types{}, [&]<int type>() {
    add_map_instances<kernel, Body, size_of(dtype{type}), dtype{type} == dtype::bfloat16>(list);
  });
}

LANESORT_INSTANCES(clear_counters) { LANESORT_BUILD_TEMPLATE(clear_counters); }

LANESORT_INSTANCES(copy) {
  for_each_value(value_widths{},
                 [&]<int bytes>() { add_map_instances<copy_kernel, copy_body, bytes, bytes>(list); });
  add_map_instances<copy_kernel, copy_body, 8, 4>(list);
}

LANESORT_INSTANCES(integer_binary) {
  for_each_value(key_widths{}, [&]<int bytes>() {
    add_map_instances<integer_binary_kernel, integer_binary_body, bytes>(list);
  });
}

LANESORT_INSTANCES(float_binary) { add_float_map_instances<float_binary_kernel, float_binary_body>(list); }

LANESORT_INSTANCES(sigmoid) { add_float_map_instances<sigmoid_kernel, sigmoid_body>(list); }

LANESORT_INSTANCES(sum_few) { add_float_map_instances<sum_few_kernel, sum_few_body>(list); }

}  // namespace lanesort::detail
