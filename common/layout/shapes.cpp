#include "common/layout/shapes.hpp"

#include "common/failure.hpp"

namespace lanesort {

std::string to_string(const dims& values) {
  std::string text;
  for (const std::int64_t value : values) text += (text.empty() ? "" : ", ") + std::to_string(value);
  return "[" + text + "]";
}

dims dense_strides(const dims& shape) {
  detail::element_count(shape);
  dims strides = shape;
  std::int64_t stride = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= std::max<std::int64_t>(shape[axis], 1);
  }
  return strides;
}

namespace detail {
namespace {

// Far above any memory, and low enough that sizes in bytes, scratch included, stay within 64 bits.
constexpr i64 max_elements = i64{1} << 52;

}  // namespace

int checked_axis(i64 axis, int rank) {
  require(axis >= -rank && axis < rank, "axis ", axis, " is out of range for rank ", rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

int checked_single_axis(const axes& chosen, int rank) {
  require(!chosen.all(), "it works along one axis, not along all_axes");
  require(chosen.list().size() == 1, "it works along one axis, not along ", chosen.list());
  return checked_axis(chosen.list()[0], rank);
}

axis_set checked_axes(const axes& chosen, int rank) {
  if (chosen.all()) return {(1ULL << rank) - 1};
  require(!chosen.list().empty(), "the set of axes is empty");
  axis_set found;
  for (const i64 axis : chosen.list()) {
    const auto index = static_cast<std::size_t>(checked_axis(axis, rank));
    require(!found[index], "the axes ", chosen.list(), " name axis ", index, " twice");
    found[index] = true;
  }
  return found;
}

std::ostream& operator<<(std::ostream& out, named_axes named) {
  dims list;
  for (std::size_t axis = 0; axis < named.chosen.size(); ++axis) {
    if (named.chosen[axis]) list.push_back(static_cast<i64>(axis));
  }
  return list.size() == 1 ? out << "axis " << list[0] : out << "axes " << list;
}

i64 element_count(const dims& shape) {
  i64 product = 1;
  bool empty = false;
  for (const i64 extent : shape) {
    require(extent >= 0, "shape ", shape, " has a negative extent");
    empty |= extent == 0;
    const bool overflows = __builtin_mul_overflow(product, std::max<i64>(extent, 1), &product);
    require(!overflows && product <= max_elements, "the size of shape ", shape, " overflows");
  }
  return empty ? 0 : product;
}

i64 lane_length(const dims& shape, axis_set lane) {
  i64 length = 1;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (lane[static_cast<std::size_t>(axis)]) length *= shape[axis];
  }
  return length;
}

reach reach_of(const any_view& view) {
  reach found;
  for (int axis = 0; axis < view.rank(); ++axis) {
    i64 span = 0;
    const bool overflows = __builtin_mul_overflow(view.shape()[axis] - 1, view.strides()[axis], &span);
    require(!overflows && span <= max_elements && span >= -max_elements, "the offsets of shape ",
            view.shape(), " with strides ", view.strides(), " overflow");
    (span < 0 ? found.lowest : found.highest) += span;
  }
  return found;
}

bool is_dense(const any_view& view) {
  if (view.empty()) return true;
  i64 stride = 1;
  for (int axis = view.rank() - 1; axis >= 0; --axis) {
    if (view.shape()[axis] != 1 && view.strides()[axis] != stride) return false;
    stride *= view.shape()[axis];
  }
  return true;
}

std::optional<dims> strides_as(const any_view& view, const dims& shape) {
  if (view.empty()) return dense_strides(shape);
  if (view.shape() == shape) return view.strides();
  // From the fastest axis up, each new axis takes its elements from a run of old axes with one stride.
  dims strides = shape;
  int old_axis = view.rank();
  i64 run = 1;
  i64 stride = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    while (run % shape[axis] != 0) {
      --old_axis;
      if (view.shape()[old_axis] == 1) continue;
      if (run == 1) stride = view.strides()[old_axis];
      if (view.strides()[old_axis] != stride * run) return std::nullopt;
      run *= view.shape()[old_axis];
    }
    strides[axis] = stride;
    stride *= shape[axis];
    run /= shape[axis];
  }
  return strides;
}

any_view broadcast(const char* name, const any_view& view, const dims& shape) {
  if (view.shape() == shape) return view;
  const int added = shape.size() - view.rank();
  bool fits = added >= 0;
  dims strides = shape;
  for (int axis = 0; fits && axis < shape.size(); ++axis) {
    const i64 extent = axis < added ? 1 : view.shape()[axis - added];
    fits = extent == 1 || extent == shape[axis];
    strides[axis] = extent == 1 ? 0 : view.strides()[axis - added];
  }
  require(fits, name, " of shape ", view.shape(), " does not broadcast to ", shape);
  return {view.memory(), view.dtype(), shape, strides, view.offset(), view.read_only()};
}

}  // namespace detail
}  // namespace lanesort
