#include <lanesort/view.hpp>

#include <algorithm>

#include "common/failure.hpp"
#include "common/layout/shapes.hpp"

namespace lanesort {

using namespace detail;

any_view::any_view(const detail::memory& memory, lanesort::dtype type, const dims& shape, const dims& strides,
                   i64 offset, bool read_only)
    : memory_(memory),
      shape_(shape),
      strides_(strides),
      offset_(offset),
      size_(element_count(shape)),
      type_(type),
      read_only_(read_only) {
  constexpr i64 max_offset = i64{1} << 57;
  require(type <= dtype::bytes16, "the element type ", static_cast<int>(type), " is unknown");
  require(strides.size() == shape.size(), "shape ", shape, " and strides ", strides, " differ in rank");
  require(offset >= -max_offset && offset <= max_offset, "offset ", offset, " overflows");
  if (empty()) return;
  require(memory.handle != nullptr, "the memory of a view of shape ", shape, " is null");
  const reach extremes = reach_of(*this);
  if (memory.bytes == detail::memory::unknown_size) return;
  const i64 capacity = memory.bytes / size_of(type);
  require(offset + extremes.lowest >= 0 && offset + extremes.highest < capacity, "shape ", shape,
          " with strides ", strides, " at offset ", offset, " reaches outside its memory of ", capacity,
          " elements");
}

any_view any_view::transpose(int a, int b) const {
  return named("transpose", [&] {
    const int first = checked_axis(a, rank());
    const int second = checked_axis(b, rank());
    any_view result = *this;
    std::swap(result.shape_[first], result.shape_[second]);
    std::swap(result.strides_[first], result.strides_[second]);
    return result;
  });
}

any_view any_view::slice(int axis, i64 start, i64 stop, i64 step) const {
  return named("slice", [&] {
    const int at = checked_axis(axis, rank());
    require(step != 0, "the step is 0");
    const i64 extent = shape_[at];
    const i64 before = step < 0 ? -1 : 0;
    const auto bound = [&](i64 index) {
      return std::clamp(index < 0 ? index + extent : index, before, extent + before);
    };
    const i64 first = bound(start);
    const i64 distance = bound(stop) - first;
    dims shape = shape_;
    dims strides = strides_;
    shape[at] = (step > 0 ? distance > 0 : distance < 0) ? (distance + (step > 0 ? -1 : 1)) / step + 1 : 0;
    if (empty() || shape[at] == 0) return any_view(memory_, type_, shape, strides, offset_, read_only_);
    if (shape[at] > 1) strides[at] *= step;
    return any_view(memory_, type_, shape, strides, offset_ + first * strides_[at], read_only_);
  });
}

any_view any_view::flip(int axis) const {
  const int at = named("flip", [&] { return checked_axis(axis, rank()); });
  return slice(at, -1, -shape_[at] - 1, -1);
}

any_view any_view::reshape(const dims& shape) const {
  return named("reshape", [&] {
    dims wanted = shape;
    if (const auto* open = std::find(shape.begin(), shape.end(), -1); open != shape.end()) {
      i64& extent = wanted[static_cast<int>(open - shape.begin())];
      extent = 1;
      extent = size_ / std::max<i64>(element_count(wanted), 1);
    }
    require(element_count(wanted) == size_, "shapes ", shape_, " and ", shape, " differ in size");
    const std::optional<dims> strides = strides_as(*this, wanted);
    if (!strides) {
      fail(errc::invalid_argument, "shape ", shape_, " with strides ", strides_, " cannot become ", shape,
           " without a copy");
    }
    return any_view(memory_, type_, wanted, *strides, offset_, read_only_);
  });
}

any_view any_view::broadcast_to(const dims& shape) const {
  return named("broadcast_to", [&] { return broadcast("a view", *this, shape); });
}

any_view any_view::as_strided(const dims& shape, const dims& strides, i64 offset) const {
  return named("as_strided", [&] {
    i64 total = 0;
    require(!__builtin_add_overflow(offset_, offset, &total), "offset ", offset, " overflows");
    return any_view(memory_, type_, shape, strides, total, read_only_);
  });
}

any_view any_view::as_read_only() const {
  any_view result = *this;
  result.read_only_ = true;
  return result;
}

any_view any_view::reinterpret(lanesort::dtype type) const {
  return named("reinterpret", [&] {
    require(type <= dtype::bytes16, "the element type ", static_cast<int>(type), " is unknown");
    const i64 from = size_of(type_), to = size_of(type);
    if (from == to) return any_view(memory_, type, shape_, strides_, offset_, read_only_);

    const int last = rank() - 1;
    require(last >= 0, "a view of rank 0 has no axis along which ", type_, " could become ", type,
            "; reshape it to [1]");
    const auto in_new_elements = [&](const char* what, i64 count) {
      require(count * from % to == 0, what, " is ", count * from, " bytes, which is no multiple of the ", to,
              " bytes of ", type);
      return count * from / to;
    };
    dims shape = shape_;
    shape[last] = in_new_elements("the last axis", shape_[last]);
    if (empty()) return any_view(memory_, type, shape, dense_strides(shape), 0, read_only_);

    require(shape_[last] == 1 || strides_[last] == 1, "shape ", shape_, " has strides ", strides_, ", but ",
            type_, " can only become ", type, " if the last stride is 1");
    dims strides = strides_;
    strides[last] = 1;
    for (int axis = 0; axis < last; ++axis)
      strides[axis] = shape_[axis] == 1 ? 0 : in_new_elements("a stride", strides_[axis]);

    // Borrowed CUDA memory may start at any address, so offsets now count from an aligned one below it.
    detail::memory held = memory_;
    const i64 lead = held.backend == backend::cuda ? reinterpret_cast<std::intptr_t>(held.handle) % to : 0;
    held.handle = static_cast<char*>(held.handle) - lead;
    const i64 first_byte = lead + offset_ * from;
    require((held.origin + first_byte) % to == 0, "the address of the first element is no multiple of the ",
            to, " bytes of ", type);
    return any_view(held, type, shape, strides, first_byte / to, read_only_);
  });
}

void detail::check_view_cast(const any_view& from, dtype type, bool read_only) {
  require(from.dtype() == type, "view: the elements are ", from.dtype(), ", not ", type);
  require(read_only || !from.read_only(), "view: the elements are read-only, so their type must be const");
}

}  // namespace lanesort
