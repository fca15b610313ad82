#pragma once

#include <cstdint>
#include <memory>

namespace lanesort {

enum class backend : std::uint8_t { cuda, opencl };

namespace detail {

class owned_memory;

// A piece of device memory, as far as the host knows it.
struct memory {
  static constexpr std::int64_t unknown_size = -1;

  lanesort::backend backend{};
  void* handle = nullptr;         // a CUDA device pointer, or a cl_mem that is no sub-buffer
  const void* context = nullptr;  // what a queue must share to use it; null if unknown
  std::int64_t bytes = unknown_size;

  // An OpenCL sub-buffer is used through its parent, in which it starts at byte `origin`.
  void* sub_buffer = nullptr;
  std::int64_t origin = 0;

  std::shared_ptr<owned_memory> owner = {};  // null if the memory is borrowed
};

}  // namespace detail
}  // namespace lanesort
