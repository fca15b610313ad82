#pragma once

#include "common/reduce/kernels.hpp"
#include "cuda/entry.cuh"

namespace lanesort::detail {

// Adds a kernel of kernels/shares.cl for each float type, narrow and wide.
template <const auto& kernel, template <int...> class Body>
void add_share_instances(instance_list& list) {
  for_each_pair(both_ways{}, float_types{}, [&]<int wide, int type>() {
    constexpr int bytes = size_of(dtype{type});
    if constexpr (!wide || has_wide_variant(bytes))
      add_instance<kernel, Body, wide, bytes, dtype{type} == dtype::bfloat16>(list);
  });
}

}  // namespace lanesort::detail
