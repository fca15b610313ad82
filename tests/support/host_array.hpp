#pragma once

// Arrays on the host whose element type is a run-time value, so that a test compiles once for all types.

#include <lanesort/lanesort.hpp>

#include <cstring>
#include <functional>
#include <ostream>
#include <vector>

#include "kernels/base/integers.h"

namespace lanesort::test {

using detail::i64;
using detail::u64;

#define LANESORT_DTYPE(name, type) dtype::name,
inline constexpr std::array key_types{LANESORT_KEY_TYPES(LANESORT_DTYPE)};
inline constexpr std::array float_types{LANESORT_FLOAT_TYPES(LANESORT_DTYPE)};
#undef LANESORT_DTYPE
inline constexpr std::array value_types{dtype::bytes1, dtype::bytes2, dtype::bytes4, dtype::bytes8,
                                        dtype::bytes16};
inline constexpr std::array nan_orders{nan_order::largest, nan_order::last, nan_order::total};

// The number that an element's bits stand for. A long double holds every key of every type exactly.
long double value_of(dtype type, u64 bits);

// The bits of the nearest float, or of the integer that `value` wraps to.
u64 bits_of(dtype type, double value);

i64 count_of(const dims& shape);

// Calls `body(begin, end)` on parts of [0, count), from several threads if the count is large.
void in_parallel(i64 count, const std::function<void(i64, i64)>& body);

// Dense and row-major.
class host_array {
 public:
  // All zeros.
  host_array(dtype type, const dims& shape);

  template <class T>
  host_array(const std::vector<T>& elements, const dims& shape) : host_array(dtype_of<T>, shape) {
    const std::size_t bytes = std::min(bytes_.size(), elements.size() * sizeof(T));
    if (bytes != 0) std::memcpy(data(), elements.data(), bytes);
  }

  dtype type() const { return type_; }
  const dims& shape() const { return shape_; }
  i64 size() const { return static_cast<i64>(bytes_.size()) / width_; }
  std::byte* data(i64 index = 0) { return bytes_.data() + index * width_; }
  const std::byte* data(i64 index = 0) const { return bytes_.data() + index * width_; }

  // Of a 16-byte element, these see the first 8.
  u64 bits(i64 index) const;
  void set_bits(i64 index, u64 bits);

  long double value(i64 index) const { return value_of(type_, bits(index)); }
  void set_value(i64 index, double value) { set_bits(index, bits_of(type_, value)); }

  void copy_element(i64 index, const host_array& source, i64 source_index) {
    std::memcpy(data(index), source.data(source_index), static_cast<std::size_t>(width_));
  }

  // The same bytes under another shape of the same count, or another type of the same width.
  host_array as(dtype type, const dims& shape) const;

  // Each element's number as another type, such as int64 indices as int32.
  host_array converted(dtype type) const;

 private:
  dtype type_;
  dims shape_;
  i64 width_;
  std::vector<std::byte> bytes_;
};

// Checks that the two hold the same bytes, and reports the first element that differs.
bool check_same(const char* what, const host_array& got, const host_array& wanted);

// Device memory of a run-time type.
using device_array = detail::allocation;

device_array make_array(const queue& q, dtype type, const dims& shape);
device_array to_device(const queue& q, const host_array& source);
host_array to_host(const queue& q, const any_view& source);

}  // namespace lanesort::test
