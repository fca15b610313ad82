#pragma once

#include <lanesort/view.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>

namespace lanesort {

/// An operand that is either one number for all lanes, or a view on the device with an entry for each. The
/// view broadcasts to the keys' shape with extent 1 on the axis. It holds `float` for `per_lane<float>`, and
/// `int32_t` or `int64_t` for `per_lane<int64_t>`. A call refuses a bad number, and clamps a bad entry.
template <class T>
class per_lane {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, std::int64_t>,
                "lanesort: a per-lane operand is of float or int64_t");

 public:
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  per_lane(Number number) : number_(static_cast<T>(number)) {
    static_assert(std::is_floating_point_v<T> || std::is_integral_v<Number>,
                  "lanesort: this operand must be an integer");
    if constexpr (std::is_integral_v<T> && std::is_unsigned_v<Number>) {
      number_ = static_cast<T>(std::min<std::uint64_t>(number, std::numeric_limits<T>::max()));
    }
  }

  per_lane(const any_view& entries) : entries_(entries) {}

  /// The view, or null if this is one number.
  const any_view* entries() const noexcept { return entries_ ? &*entries_ : nullptr; }

  /// The number, or 0 if this is a view.
  T number() const noexcept { return number_; }

 private:
  T number_ = 0;
  std::optional<any_view> entries_;
};

}  // namespace lanesort
