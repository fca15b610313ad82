#pragma once

#include <lanesort/detail/memory.hpp>
#include <lanesort/dims.hpp>
#include <lanesort/dtype.hpp>

#include <cstdint>
#include <type_traits>

namespace lanesort {

/// A strided array in device memory whose element type is a run-time value. A view of an `array` keeps
/// that array's memory alive. Offsets and strides count elements. A view that would leave memory of a known
/// size is refused.
class LANESORT_API any_view {
 public:
  /// An empty view, of shape [0].
  explicit any_view(lanesort::dtype type = lanesort::dtype::bytes1) : type_(type) {}
  any_view(const detail::memory& memory, lanesort::dtype type, const dims& shape, const dims& strides,
           std::int64_t offset, bool read_only);

  lanesort::dtype dtype() const noexcept { return type_; }
  const dims& shape() const noexcept { return shape_; }
  const dims& strides() const noexcept { return strides_; }
  std::int64_t offset() const noexcept { return offset_; }
  int rank() const noexcept { return shape_.size(); }
  std::int64_t size() const noexcept { return size_; }
  bool empty() const noexcept { return size_ == 0; }
  bool read_only() const noexcept { return read_only_; }
  const detail::memory& memory() const noexcept { return memory_; }

  any_view transpose(int a, int b) const;
  /// As Python's `start:stop:step`: negative bounds count from the end, and bounds are clamped.
  any_view slice(int axis, std::int64_t start, std::int64_t stop, std::int64_t step = 1) const;
  any_view flip(int axis) const;
  /// One extent may be -1. Refused where the strides would need a copy.
  any_view reshape(const dims& shape) const;
  any_view broadcast_to(const dims& shape) const;
  /// `offset` counts from this view's first element.
  any_view as_strided(const dims& shape, const dims& strides, std::int64_t offset = 0) const;
  any_view as_read_only() const;
  /// The same bytes as elements of another type, as NumPy's `view` gives them. If the size of an element
  /// changes, so does the extent of the last axis, which must have a stride of 1. That axis, the other
  /// strides and the address must then be whole numbers of the new elements.
  any_view reinterpret(lanesort::dtype type) const;

 private:
  detail::memory memory_;
  dims shape_{0};
  dims strides_{1};
  std::int64_t offset_ = 0;
  std::int64_t size_ = 0;
  lanesort::dtype type_;
  bool read_only_ = false;
};

/// The strides of a dense row-major array.
LANESORT_API dims dense_strides(const dims& shape);

namespace detail {
LANESORT_API void check_view_cast(const any_view& from, dtype type, bool read_only);
}

/// An `any_view` whose element type is known when compiling. `view<const T>` serves as an input only.
template <class T>
class view : public any_view {
 public:
  using element_type = T;

  view() : any_view(dtype_of<T>) {}

  template <class U, std::enable_if_t<std::is_same_v<const U, T> && !std::is_const_v<U>, int> = 0>
  view(const view<U>& other) : any_view(other.as_read_only()) {}

  /// Throws unless `other` holds `T`.
  explicit view(const any_view& other) : any_view(std::is_const_v<T> ? other.as_read_only() : other) {
    detail::check_view_cast(other, dtype_of<T>, std::is_const_v<T>);
  }

  view transpose(int a, int b) const { return view(any_view::transpose(a, b)); }
  view slice(int axis, std::int64_t start, std::int64_t stop, std::int64_t step = 1) const {
    return view(any_view::slice(axis, start, stop, step));
  }
  view flip(int axis) const { return view(any_view::flip(axis)); }
  view reshape(const dims& shape) const { return view(any_view::reshape(shape)); }
  view broadcast_to(const dims& shape) const { return view(any_view::broadcast_to(shape)); }
  view as_strided(const dims& shape, const dims& strides, std::int64_t offset = 0) const {
    return view(any_view::as_strided(shape, strides, offset));
  }

  using any_view::reinterpret;
  /// The elements of the result are const if these are.
  template <class U>
  auto reinterpret() const {
    return view<std::conditional_t<std::is_const_v<T>, const U, U>>(reinterpret(dtype_of<U>));
  }
};

}  // namespace lanesort
