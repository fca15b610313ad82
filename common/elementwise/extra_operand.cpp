#include "common/elementwise/extra_operand.hpp"

#include "common/elementwise/copy.hpp"

namespace lanesort::detail {

placed_operand plan_extra_operand(plan& out, const any_view& first, const any_view& view, axis_set lane) {
  // `collapse` numbers the lanes by its first operand alone, so this layout numbers them as the caller's
  // does.
  const layout shape = collapse(view.shape(), {&first.strides(), &view.strides()}, lane);
  const stride_column own = strides_of(shape, 1);
  if (shape.lane_rank <= 1 && shape.rank <= shape.lane_rank + 1) {
    return {region_of(view),
            {.lane_stride = own[shape.lane_rank], .stride = shape.lane_rank == 0 ? 0 : own[0]}};
  }

  dims extents, strides;
  for (u32 d = shape.rank; d-- > 0;) {
    extents.push_back(static_cast<i64>(shape.axis[d].extent));
    strides.push_back(own[d]);
  }
  const any_view lane_after_lane = out.scratch_view(view.dtype(), extents);
  plan_copy(out, view.as_strided(extents, strides), lane_after_lane);
  const auto length = static_cast<i64>(lane_length(shape));
  return {region_of(lane_after_lane), {.lane_stride = length, .stride = length == 1 ? 0 : 1}};
}

}  // namespace lanesort::detail
