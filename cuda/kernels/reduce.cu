// The instances of the reductions.

#include "common/reduce/kernels.hpp"
#include "generated/integer_sum_kernel.cuh"
#include "generated/measure_moments_kernel.cuh"
#include "generated/merge_moments_kernel.cuh"
#include "generated/normalize_groups_kernel.cuh"
#include "generated/normalize_kernel.cuh"
#include "generated/short_integer_sum_kernel.cuh"
#include "generated/short_sum_kernel.cuh"
#include "generated/sum_kernel.cuh"

namespace lanesort::detail {

using narrow_widths = value_list<1, 2, 4>;
using short_lanes = value_list<1, 2, MOST_SHORT_LANES>;

// Adds a kernel for each float type, narrow and wide.
template <const auto& kernel, template <int...> class Body>
void add_float_instances(instance_list& list) {
  for_each_pair(both_ways{}, float_types{}, [&]<int wide, int type>() {
    constexpr int bytes = size_of(dtype{type});
    if constexpr (!wide || bytes <= WIDEST_IN_VECTOR)
      add_instance<kernel, Body, wide, bytes, dtype{type} == dtype::bfloat16>(list);
  });
}

LANESORT_INSTANCES(sum) { add_float_instances<sum_kernel, sum_body>(list); }

LANESORT_INSTANCES(integer_sum) {
  LANESORT_BUILD_DOUBLE_TEMPLATE(integer_sum, both_ways, narrow_widths, UNSIGNED_INTEGER);
  LANESORT_BUILD_DOUBLE_TEMPLATE(integer_sum, both_ways, narrow_widths, SIGNED_INTEGER);
  LANESORT_BUILD_SINGLE_TEMPLATE(integer_sum, both_ways, 1, BOOL_INTEGER);
  LANESORT_BUILD_TEMPLATE(integer_sum, false, 8, UNSIGNED_INTEGER);
}

LANESORT_INSTANCES(short_sum) {
  for_each_pair(short_lanes{}, float_types{}, [&]<int lanes, int type>() {
    LANESORT_BUILD_TEMPLATE(short_sum, lanes, size_of(dtype{type}), dtype{type} == dtype::bfloat16);
  });
}

LANESORT_INSTANCES(short_integer_sum) {
  LANESORT_BUILD_DOUBLE_TEMPLATE(short_integer_sum, short_lanes, narrow_widths, UNSIGNED_INTEGER);
  LANESORT_BUILD_DOUBLE_TEMPLATE(short_integer_sum, short_lanes, narrow_widths, SIGNED_INTEGER);
  LANESORT_BUILD_SINGLE_TEMPLATE(short_integer_sum, short_lanes, 1, BOOL_INTEGER);
  LANESORT_BUILD_SINGLE_TEMPLATE(short_integer_sum, short_lanes, 8, UNSIGNED_INTEGER);
}

LANESORT_INSTANCES(measure_moments) {
  add_float_instances<measure_moments_kernel, measure_moments_body>(list);
}

LANESORT_INSTANCES(merge_moments) {
  LANESORT_BUILD_TEMPLATE(merge_moments, 0, 4, 0);
  LANESORT_BUILD_TEMPLATE(merge_moments, 0, 8, 0);
}

LANESORT_INSTANCES(normalize) { add_float_instances<normalize_kernel, normalize_body>(list); }

LANESORT_INSTANCES(normalize_groups) {
  add_float_instances<normalize_groups_kernel, normalize_groups_body>(list);
}

}  // namespace lanesort::detail
