#pragma once

#include "common/elementwise/map.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

// Adds each path of an elementwise kernel, for one element type.
template <const auto& kernel, template <int...> class Body, int bytes, int... others>
void add_map_instances(instance_list& list) {
  for_each_pair(both_ways{}, both_ways{}, [&]<int wide, int tiled>() {
    if constexpr (!wide || bytes <= WIDEST_IN_SPAN)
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

}  // namespace lanesort::detail
