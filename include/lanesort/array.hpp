#pragma once

#include <lanesort/detail/operand_types.hpp>
#include <lanesort/queue.hpp>
#include <lanesort/scalar.hpp>
#include <lanesort/view.hpp>

#include <algorithm>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace lanesort {

namespace detail {

struct allocation {
  std::shared_ptr<queue_state> home;  // keeps the queue that made it open
  any_view elements;
};

LANESORT_API allocation allocate(const queue& q, dtype type, const dims& shape);
LANESORT_API void check_upload_size(std::size_t elements, const dims& shape);

}  // namespace detail

/// Dense row-major device memory, uninitialised at first. Any queue of its device may use it, and calls that
/// conflict run in the order in which they were made. It is freed once the array and all its views are gone
/// and its last use has run.
template <class T>
class array : public view<T> {
 public:
  array() = default;
  array(const queue& q, const dims& shape) : array(detail::allocate(q, dtype_of<T>, shape)) {}

  array(const array&) = delete;
  array& operator=(const array&) = delete;
  array(array&& other) noexcept { swap(other); }
  array& operator=(array&& other) noexcept {
    array(std::move(other)).swap(*this);
    return *this;
  }
  // The memory goes first, so that it can be freed in the order of a queue that is still open.
  ~array() { static_cast<view<T>&>(*this) = {}; }

 private:
  explicit array(detail::allocation made) : view<T>(made.elements), home_(std::move(made.home)) {}

  void swap(array& other) noexcept {
    std::swap<view<T>>(*this, other);
    home_.swap(other.home_);
  }

  std::shared_ptr<detail::queue_state> home_;
};

/// Copies on the device, with any strides. The source broadcasts to the destination's shape.
LANESORT_API void copy(const queue& q, const any_view& source, const any_view& destination);

/// Sets every element, of a key type, to a number. It takes scratch to hold that number.
LANESORT_API void copy(const queue& q, const scalar& source, const any_view& destination);

/// Copies `destination.size()` elements, in row-major order, from the host, and waits.
LANESORT_API void upload(const queue& q, const void* source, const any_view& destination);

/// Copies `source.size()` elements, in row-major order, to the host, and waits.
LANESORT_API void download(const queue& q, const any_view& source, void* destination);

template <class T, class Out>
void copy(const queue& q, const view<T>& source, const view<Out>& destination) {
  copy(q, detail::erased(source), detail::as_output_of<T>(destination));
}

template <class Out>
void copy(const queue& q, const scalar& source, const view<Out>& destination) {
  static_assert(is_key(dtype_of<Out>), "lanesort: a number can only be copied to bool, integers and floats");
  copy(q, source, detail::as_output_of<Out>(destination));
}

template <class T, class Out>
void upload(const queue& q, const T* source, const view<Out>& destination) {
  upload(q, static_cast<const void*>(source), detail::as_output_of<T>(destination));
}

template <class T, class Out>
void download(const queue& q, const view<T>& source, Out* destination) {
  static_assert(dtype_of<T> == dtype_of<Out>, "lanesort: an output must have the element type of its input");
  download(q, detail::erased(source), static_cast<void*>(destination));
}

template <class T>
array<T> upload(const queue& q, const std::vector<T>& source, const dims& shape) {
  detail::check_upload_size(source.size(), shape);
  array<T> result(q, shape);
  if constexpr (std::is_same_v<T, bool>) {
    const std::vector<unsigned char> bytes(source.begin(), source.end());
    upload(q, bytes.data(), detail::erased(result));
  } else {
    upload(q, source.data(), result);
  }
  return result;
}

/// As an array of rank 1.
template <class T>
array<T> upload(const queue& q, const std::vector<T>& source) {
  return upload(q, source, {source.size()});
}

template <class T>
std::vector<std::remove_const_t<T>> download(const queue& q, const view<T>& source) {
  constexpr bool packed = std::is_same_v<const T, const bool>;
  std::vector<std::conditional_t<packed, unsigned char, std::remove_const_t<T>>> result(
      static_cast<std::size_t>(source.size()));
  download(q, detail::erased(source), result.data());
  if constexpr (packed) {
    return {result.begin(), result.end()};
  } else {
    return result;
  }
}

}  // namespace lanesort
