// Divides the columns of an array into the groups that blocks take; see kernels/segments/columns.h.

#include <algorithm>

#include "common/arithmetic.hpp"
#include "common/layout/layout.hpp"
#include "common/segments/segments.hpp"

namespace lanesort::detail {

column_split split_columns(const any_view& in, const any_view& out, u32 most_columns) {
  // `collapse` would drop the strides of an axis of extent 1, so axis 0 gets the extent 2. The kernels take
  // the number of rows from elsewhere.
  dims extents = in.shape();
  extents[0] = 2;
  if (element_count(extents) == 0) extents = dims(2);
  const layout shape = collapse(extents, {&in.strides(), &out.strides()}, axis_set{1});

  // Where a column is dense in memory, a block takes only one, since several would make its contiguous reads
  // shorter.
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
