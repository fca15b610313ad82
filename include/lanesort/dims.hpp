#pragma once

#include <lanesort/error.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace lanesort {

inline constexpr int max_rank = 16;

namespace detail {
template <class T>
inline constexpr bool is_integer = std::is_integral_v<T> && !std::is_same_v<T, bool>;
}

/// A shape or a set of strides: up to `max_rank` integers, held in place.
class dims {
 public:
  dims() = default;

  template <class... Integers, std::enable_if_t<(detail::is_integer<Integers> && ...), int> = 0>
  dims(Integers... values) {
    (push_back(static_cast<std::int64_t>(values)), ...);
  }

  dims(const std::vector<std::int64_t>& values) {
    for (const std::int64_t value : values) push_back(value);
  }

  int size() const noexcept { return size_; }
  bool empty() const noexcept { return size_ == 0; }
  std::int64_t operator[](int axis) const noexcept { return begin()[axis]; }
  std::int64_t& operator[](int axis) noexcept { return values_[static_cast<std::size_t>(axis)]; }
  const std::int64_t* begin() const noexcept { return values_.data(); }
  const std::int64_t* end() const noexcept { return begin() + size_; }

  void push_back(std::int64_t value) {
    if (size_ == max_rank) throw error(errc::invalid_argument, "dims: the rank is above 16");
    (*this)[size_++] = value;
  }

  friend bool operator==(const dims& a, const dims& b) noexcept {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }
  friend bool operator!=(const dims& a, const dims& b) noexcept { return !(a == b); }

 private:
  std::array<std::int64_t, max_rank> values_{};
  int size_ = 0;
};

/// Such as "[2, 3]".
LANESORT_API std::string to_string(const dims& values);

struct all_axes_t {};
inline constexpr all_axes_t all_axes{};

/// One axis (negative counts from the end), a set such as `{1, 2}`, or `all_axes`. Never a `bool`.
class axes {
 public:
  template <class... Integers, std::enable_if_t<(detail::is_integer<Integers> && ...), int> = 0>
  axes(Integers... list) : list_(list...) {}
  axes(const dims& list) : list_(list) {}
  axes(const std::vector<std::int64_t>& list) : list_(list) {}
  axes(all_axes_t) : all_(true) {}

  bool all() const noexcept { return all_; }
  const dims& list() const noexcept { return list_; }

 private:
  dims list_;
  bool all_ = false;
};

}  // namespace lanesort
