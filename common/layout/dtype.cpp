#include <lanesort/dtype.hpp>

#include <array>
#include <bit>
#include <cmath>

namespace lanesort {
namespace {

constexpr std::uint32_t float_infinity = 0x7F800000;

// Drops `count` low bits, rounding to the nearest even.
std::uint32_t rounded_shift(std::uint32_t bits, int count) {
  return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

std::uint32_t half_magnitude(std::uint32_t magnitude) {
  constexpr std::uint32_t least_normal = 113U << 23;
  if (magnitude > float_infinity) return 0x7E00 | (magnitude >> 13 & 0x3FF);
  if (magnitude >= least_normal) return std::min(rounded_shift(magnitude - (112U << 23), 13), 0x7C00U);
  const int exponent = static_cast<int>(magnitude >> 23);
  return exponent < 102 ? 0 : rounded_shift((magnitude & 0x7FFFFF) | 0x800000, 126 - exponent);
}

}  // namespace

half::half(float value) noexcept {
  const auto all = std::bit_cast<std::uint32_t>(value);
  bits = static_cast<std::uint16_t>((all >> 16 & 0x8000) | half_magnitude(all & 0x7FFFFFFF));
}

half::operator float() const noexcept {
  const std::uint32_t magnitude = bits & 0x7FFFU;
  const std::uint32_t bias = magnitude >= 0x7C00 ? 224 : 112;
  const float value = magnitude < 0x400 ? static_cast<float>(magnitude) * 0x1p-24F
                                        : std::bit_cast<float>((magnitude << 13) + (bias << 23));
  return (bits & 0x8000) != 0 ? -value : value;
}

bfloat16::bfloat16(float value) noexcept {
  const auto all = std::bit_cast<std::uint32_t>(value);
  bits = static_cast<std::uint16_t>(std::isnan(value) ? all >> 16 | 0x40 : rounded_shift(all, 16));
}

bfloat16::operator float() const noexcept { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

const char* name_of(dtype type) noexcept {
#define LANESORT_NAME(name, type) #name,
  constexpr std::array names{LANESORT_KEY_TYPES(LANESORT_NAME) "bytes1", "bytes2", "bytes4", "bytes8",
                             "bytes16"};
  return type <= dtype::bytes16 ? names[static_cast<std::size_t>(type)] : "an unknown type";
}

}  // namespace lanesort
