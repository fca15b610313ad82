#pragma once

#include <cstdint>

namespace lanesort {

enum class backend : std::uint8_t { cuda, opencl };

namespace detail {

// A piece of device memory, as far as the host knows it.
struct memory {
  static constexpr std::int64_t unknown_size = -1;

  lanesort::backend backend{};
  void* handle = nullptr;         // a CUDA device pointer or a cl_mem
  const void* context = nullptr;  // what a queue must share to use it; null if unknown
  std::int64_t bytes = unknown_size;
};

}  // namespace detail
}  // namespace lanesort
