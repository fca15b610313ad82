#include <algorithm>

#include "common/arithmetic.hpp"
#include "common/layout/layout.hpp"
#include "common/segments/segments.hpp"

namespace lanesort::detail {

column_split split_columns(const any_view& in, const any_view& out, u32 most_columns) {
  // Any extent above 1 keeps the strides of axis 0.
  dims extents = in.shape();
  extents[0] = 2;
  if (element_count(extents) == 0) extents = dims(2);
  const layout shape = collapse(extents, {&in.strides(), &out.strides()}, axis_set{1});

  // Where a column lies along memory, a block that took several would only shorten its stretches.
  const u64 columns = lane_count(shape);
  const bool along_memory = shape.rank > 1 && is_denser(shape.axis[0], shape.axis[1], ROWS_IN);
  const u64 groups = divide_up<u64>(columns, along_memory ? 1 : most_columns),
            width = divide_up(columns, groups);
  return {shape,
          columns,
          static_cast<u32>(width),
          static_cast<u32>(groups),
          divisor_of(width),
          divisor_of(groups)};
}

}  // namespace lanesort::detail
