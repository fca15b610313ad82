#include "common/layout/layout.hpp"

#include <algorithm>
#include <cstdlib>

#include "common/arithmetic.hpp"

namespace lanesort::detail {
namespace {

bool continues(const layout_axis& faster, const layout_axis& slower) {
  for (int k = 0; k < MAX_OPERANDS; ++k) {
    if (slower.stride[k] != faster.stride[k] * static_cast<i64>(faster.extent)) return false;
  }
  return true;
}

// Joins neighbours among the axes from `first` on wherever every operand runs through them with one stride.
void merge_axes(layout& shape, u32 first) {
  u32 kept = first;
  for (u32 d = first; d < shape.rank; ++d) {
    if (kept > first && continues(shape.axis[kept - 1], shape.axis[d])) {
      shape.axis[kept - 1].extent *= shape.axis[d].extent;
    } else {
      shape.axis[kept++] = shape.axis[d];
    }
  }
  shape.rank = kept;
}

u64 product_of_extents(const layout& shape, u32 first, u32 end) {
  u64 product = 1;
  for (u32 d = first; d < end; ++d) product *= shape.axis[d].extent;
  return product;
}

constexpr layout_axis single{1, {}, {1, 1, 1, 1}};

}  // namespace

layout collapse(const dims& shape, const operand_strides& strides, axis_set lane) {
  layout result{};
  const auto append_axes = [&](bool of_lane) {
    for (int axis = shape.size() - 1; axis >= 0; --axis) {
      if (lane[static_cast<std::size_t>(axis)] != of_lane || shape[axis] == 1) continue;
      layout_axis& added = result.axis[result.rank++];
      added.extent = static_cast<u64>(shape[axis]);
      for (std::size_t k = 0; k < MAX_OPERANDS; ++k)
        added.stride[k] = strides[k] != nullptr ? (*strides[k])[axis] : 0;
    }
  };

  append_axes(true);
  merge_axes(result, 0);
  if (lane.any() && result.rank == 0) result.axis[result.rank++] = single;
  result.lane_rank = result.rank;

  append_axes(false);
  simplify(result);
  return result;
}

void simplify(layout& shape) {
  layout_axis* const end = std::remove_if(shape.axis + shape.lane_rank, shape.axis + shape.rank,
                                          [](const layout_axis& axis) { return axis.extent == 1; });
  shape.rank = static_cast<u32>(end - shape.axis);
  order_lanes_by(shape, 0);
  merge_axes(shape, shape.lane_rank);
  if (shape.rank == 0) shape.axis[shape.rank++] = single;
  for (u32 d = 0; d < shape.rank; ++d) shape.axis[d].by_extent = divisor_of(shape.axis[d].extent);
}

// An insertion sort, because it is stable and allocates nothing.
void order_lanes_by(layout& shape, int operand) {
  layout_axis* const first = shape.axis + shape.lane_rank;
  const auto pace = [&](const layout_axis& axis) { return std::abs(axis.stride[operand]); };
  for (layout_axis* next = first; next != shape.axis + shape.rank; ++next) {
    std::rotate(std::ranges::upper_bound(first, next, pace(*next), {}, pace), next, next + 1);
  }
}

bool is_whole_vectors(const layout& shape, int operand, u32 axis, u32 length) {
  for (u32 d = 0; d < shape.rank; ++d) {
    if (d != axis && shape.axis[d].extent > 1 && shape.axis[d].stride[operand] % length != 0) return false;
  }
  return shape.axis[axis].stride[operand] == 1 && shape.axis[axis].extent % length == 0;
}

bool is_denser(const layout_axis& axis, const layout_axis& other, int operand) {
  return axis.stride[operand] != 0 && std::abs(axis.stride[operand]) < std::abs(other.stride[operand]);
}

u64 lane_length(const layout& shape) { return product_of_extents(shape, 0, shape.lane_rank); }
u64 lane_count(const layout& shape) { return product_of_extents(shape, shape.lane_rank, shape.rank); }

stride_column strides_of(const layout& shape, int operand) {
  stride_column strides{};
  for (u32 d = 0; d < shape.rank; ++d) strides[d] = shape.axis[d].stride[operand];
  return strides;
}

void set_strides(layout& shape, int operand, const stride_column& strides) {
  for (u32 d = 0; d < shape.rank; ++d) shape.axis[d].stride[operand] = strides[d];
}

stride_column dense_strides_of(const layout& shape) {
  stride_column strides{};
  for (u32 d = 0; d < shape.rank; ++d) strides[d] = static_cast<i64>(product_of_extents(shape, 0, d));
  return strides;
}

}  // namespace lanesort::detail
