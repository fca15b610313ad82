#pragma once

#include <lanesort/sort.hpp>

#include "common/layout/shapes.hpp"
#include "common/runtime/operands.hpp"
#include "common/runtime/plan.hpp"
#include "common/sort/task.hpp"

namespace lanesort::detail {

// The operands of any sort. Those that a call lacks are null; a payload without values is the indices.
struct sort_views {
  const any_view* keys;
  const any_view* values;
  const any_view* keys_out;
  const any_view* payload_out;
};

// Throws on what no sort accepts. A segmented sort adds its offsets.
checked_call check_sort_call(const queue& q, const sort_views& views, const sort_options& options,
                             const any_view* offsets = nullptr);

// All of a task but where its operands lie.
sort_task describe_task(const sort_views& views, const sort_options& options, axis_set lane);

// For checked, non-empty operands.
void plan_sort(plan& out, const sort_views& views, const sort_options& options);

// Scratch of a view's shape that holds lane after lane.
any_view staging_buffer(plan& out, const any_view& view, dtype type, const axes& chosen);

}  // namespace lanesort::detail
