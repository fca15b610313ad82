#include "common/layout/output_shapes.hpp"

#include <algorithm>

#include "common/failure.hpp"
#include "common/layout/shapes.hpp"

namespace lanesort::detail {

dims top_k_shape(const dims& keys, i64 k, const axes& lane, bool keep_axes) {
  const axis_set chosen = checked_axes(lane, keys.size());
  require(chosen.any(), "keys has rank 0, but needs an axis");
  const i64 length = lane_length(keys, chosen);
  require(k >= 0, "k is ", k, ", which is negative");
  require(k <= length, "k is ", k, ", but keys of shape ", keys, " has only ", length, " on ",
          named_axes{chosen});
  dims shape;
  for (int axis = 0; axis < keys.size(); ++axis) {
    if (!chosen[static_cast<std::size_t>(axis)]) {
      shape.push_back(keys[axis]);
    } else if (axis == lowest_axis(chosen)) {
      shape.push_back(k);
    } else if (keep_axes) {
      shape.push_back(1);
    }
  }
  return shape;
}

dims gathered_shape(const dims& source, const dims& indices, i64 axis) {
  require(indices.size() == source.size(), "indices has shape ", indices,
          ", but must have the rank of source, of shape ", source);
  const int lane = checked_axis(axis, source.size());
  dims shape = indices;
  for (int d = 0; d < shape.size(); ++d) {
    if (d == lane || source[d] == 1) continue;
    require(indices[d] == 1 || indices[d] == source[d], "indices has shape ", indices,
            ", which does not broadcast with source, of shape ", source, ", on axis ", d);
    shape[d] = source[d];
  }
  return shape;
}

dims searched_shape(const dims& sorted, const dims& queries) {
  require(!sorted.empty(), "sorted has rank 0, so it has no axis to search");
  if (sorted.size() == 1) return queries;
  require(!queries.empty(), "queries has rank 0, but sorted, of shape ", sorted, ", has more than one axis");
  dims shape;
  for (int back = std::max(sorted.size(), queries.size()); back > 1; --back) {
    const i64 lanes = back <= sorted.size() ? sorted[sorted.size() - back] : 1;
    const i64 asking = back <= queries.size() ? queries[queries.size() - back] : 1;
    require(lanes == asking || lanes == 1 || asking == 1, "queries has shape ", queries,
            ", which does not broadcast with sorted, of shape ", sorted, ", on axis ", -back);
    shape.push_back(lanes == 1 ? asking : lanes);
  }
  shape.push_back(queries[queries.size() - 1]);
  return shape;
}

dims merged_shape(const dims& a, const dims& b, i64 axis) {
  const int lane = checked_axis(axis, a.size());
  dims shape = a;
  if (b.size() == a.size()) shape[lane] = b[lane];
  require(shape == b, "b has shape ", b, ", but a has ", a, "; they may differ only on axis ", lane);
  shape[lane] += a[lane];
  return shape;
}

dims reduced_shape(const dims& x, const axes& reduced) {
  const axis_set chosen = checked_axes(reduced, x.size());
  dims shape = x;
  for (int axis = 0; axis < x.size(); ++axis) {
    if (chosen[static_cast<std::size_t>(axis)]) shape[axis] = 1;
  }
  return shape;
}

}  // namespace lanesort::detail
