// The instances of segmented_reduce and compact.

#include "common/segments/kernels.hpp"
#include "generated/join_pieces_kernel.cuh"
#include "generated/move_rows_kernel.cuh"
#include "generated/rank_rows_kernel.cuh"
#include "generated/reduce_tiles_kernel.cuh"
#include "generated/split_path_kernel.cuh"

namespace lanesort::detail {

// Adds a kernel for each kind of summary.
template <const auto& kernel, template <int...> class Body>
void add_summary_instances(instance_list& list) {
  add_instance<kernel, Body, ADD_FLOATS, 4, 4>(list);
  add_instance<kernel, Body, ADD_FLOATS, 8, 8>(list);
  add_instance<kernel, Body, ADD_INTEGERS, 8, 4>(list);
  add_instance<kernel, Body, GREATEST_WORD, 4, 4>(list);
  add_instance<kernel, Body, GREATEST_WORD, 8, 4>(list);
}

LANESORT_INSTANCES(split_path) { LANESORT_BUILD_TEMPLATE(split_path); }

LANESORT_INSTANCES(reduce_tiles) { add_summary_instances<reduce_tiles_kernel, reduce_tiles_body>(list); }

LANESORT_INSTANCES(join_pieces) { add_summary_instances<join_pieces_kernel, join_pieces_body>(list); }

LANESORT_INSTANCES(rank_rows) { LANESORT_BUILD_TEMPLATE(rank_rows); }

LANESORT_INSTANCES(move_rows) { LANESORT_BUILD_SINGLE_TEMPLATE(move_rows, value_widths); }

}  // namespace lanesort::detail
