#pragma once

// The planners of the calls on segments and masks. Each takes checked operands.

#include <lanesort/segments.hpp>

#include "common/runtime/plan.hpp"
#include "kernels/segments/columns.h"

namespace lanesort::detail {

// For a result that is not empty.
void plan_segmented_reduce(plan& out, const any_view& x, const any_view& offsets, const any_view& result,
                           reduce_op op);

struct segmented_top_k_operands {
  const any_view& keys;
  const any_view& offsets;
  const any_view& keys_out;
  const any_view& indices_out;
};

// For outputs that are not empty.
void plan_segmented_top_k(plan& out, const segmented_top_k_operands& given, const top_k_options& options);

void plan_compact(plan& out, const any_view& x, const any_view& keep, const any_view& kept,
                  const any_view& count_out);

// For two views whose rows have one shape. Rows without elements count as one column.
column_split split_columns(const any_view& in, const any_view& out, u32 most_columns);

// A kernel gets a null pointer for an empty view, which may have no memory.
inline region region_unless_empty(const any_view& view) { return view.empty() ? region{} : region_of(view); }

}  // namespace lanesort::detail
