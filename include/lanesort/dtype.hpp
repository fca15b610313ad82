#pragma once

#include <lanesort/detail/export.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace lanesort {

/// IEEE binary16, for storage. It converts to `float` exactly and from `float` to the nearest even.
struct LANESORT_API half {
  std::uint16_t bits;

  half() = default;
  explicit half(float value) noexcept;
  operator float() const noexcept;
};

/// The upper half of a `float`, for storage. It converts as `half` does.
struct LANESORT_API bfloat16 {
  std::uint16_t bits;

  bfloat16() = default;
  explicit bfloat16(float value) noexcept;
  operator float() const noexcept;
};

/// The one list of key types, as `X(dtype enumerator, C++ type)`.
#define LANESORT_INTEGER_TYPES(X) \
  X(int8, std::int8_t)            \
  X(int16, std::int16_t)          \
  X(int32, std::int32_t)          \
  X(int64, std::int64_t)          \
  X(uint8, std::uint8_t)          \
  X(uint16, std::uint16_t)        \
  X(uint32, std::uint32_t)        \
  X(uint64, std::uint64_t)
#define LANESORT_FLOAT_TYPES(X)     \
  X(float16, ::lanesort::half)      \
  X(bfloat16, ::lanesort::bfloat16) \
  X(float32, float)                 \
  X(float64, double)
#define LANESORT_KEY_TYPES(X) X(boolean, bool) LANESORT_INTEGER_TYPES(X) LANESORT_FLOAT_TYPES(X)

/// An element type as a run-time value: one of the thirteen key types, or opaque bytes.
enum class dtype : std::uint8_t {
#define LANESORT_ENUMERATOR(name, type) name,
  LANESORT_KEY_TYPES(LANESORT_ENUMERATOR)
#undef LANESORT_ENUMERATOR
      bytes1,
  bytes2,
  bytes4,
  bytes8,
  bytes16
};

constexpr bool is_key(dtype type) noexcept { return type < dtype::bytes1; }
constexpr bool is_signed_integer(dtype type) noexcept { return type >= dtype::int8 && type <= dtype::int64; }
constexpr bool is_unsigned_integer(dtype type) noexcept {
  return type >= dtype::uint8 && type <= dtype::uint64;
}
constexpr bool is_float(dtype type) noexcept { return type >= dtype::float16 && type <= dtype::float64; }

/// The size of one element in bytes.
constexpr int size_of(dtype type) noexcept {
#define LANESORT_SIZE(name, type) sizeof(type),
  constexpr int sizes[] = {LANESORT_KEY_TYPES(LANESORT_SIZE) 1, 2, 4, 8, 16};
#undef LANESORT_SIZE
  return sizes[static_cast<int>(type)];
}

/// The enumerator's name, such as "float32".
LANESORT_API const char* name_of(dtype type) noexcept;

namespace detail {

// Specialised for foreign types with the bits of a key type, such as CUDA's __half.
template <class T>
struct same_bits {
  using type = T;
};

// The integer and the opaque enumerators each run through the widths in order.
constexpr dtype widened(dtype narrowest, std::size_t bytes) {
  return bytes == 1 ? narrowest : widened(static_cast<dtype>(static_cast<int>(narrowest) + 1), bytes / 2);
}

template <class Element>
constexpr dtype find_dtype() {
  using T = typename same_bits<Element>::type;
  static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0,
                "lanesort: an element must be trivially copyable and of 1, 2, 4, 8 or 16 bytes");
#define LANESORT_MATCH(name, type) \
  if (std::is_same_v<T, type>) return dtype::name;
  LANESORT_KEY_TYPES(LANESORT_MATCH)
#undef LANESORT_MATCH
  if (std::is_integral_v<T> && sizeof(T) <= 8) {
    return widened(std::is_signed_v<T> ? dtype::int8 : dtype::uint8, sizeof(T));
  }
  return widened(dtype::bytes1, sizeof(T));
}

}  // namespace detail

template <class T>
inline constexpr dtype dtype_of = detail::find_dtype<std::remove_cv_t<T>>();

}  // namespace lanesort
