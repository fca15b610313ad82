#pragma once

// How the host names a kernel. Each is one file, kernels/<stem>.cl, which both backends compile.

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <ostream>
#include <string_view>

#include "kernels/integers.h"

namespace lanesort::detail {

inline constexpr std::size_t max_parameters = 6;
inline constexpr std::size_t max_buffers = 10;

using parameter_values = std::array<int, max_parameters>;

// A kernel's largest block, and how many of those should fit one multiprocessor. On NVIDIA this caps
// registers.
struct occupancy {
  int threads = 1024;
  int blocks = 1;

  constexpr int registers() const { return std::min(255, 65536 / (threads * blocks) / 8 * 8); }
};

struct kernel_source {
  const char* stem;
  std::array<const char*, max_parameters> parameters;  // template parameters on CUDA, macros on OpenCL
  std::size_t buffers;
  occupancy (*occupancy_of)(const parameter_values&);
};

constexpr occupancy any_block(const parameter_values& /*values*/) { return {}; }

// A kernel whose `run` takes an `Arguments`, which is named <stem>_arguments, and `buffer_count` pointers.
template <class Arguments, std::size_t buffer_count>
struct kernel : kernel_source {
  static_assert(buffer_count >= 1 && buffer_count <= max_buffers);
  static_assert(sizeof(Arguments) + 16 * buffer_count + 8 <= 1024,
                "OpenCL promises 1,024 bytes of arguments");

  constexpr explicit kernel(const char* name, std::array<const char*, max_parameters> parameter_names = {},
                            occupancy (*wanted)(const parameter_values&) = any_block)
      : kernel_source{name, parameter_names, buffer_count, wanted} {}
};

// Some of what a launch's arguments say. OpenCL builds these into the program, whose compiler then skips the
// other cases; kernels read them through KNOWN. -1 leaves one to run time, as CUDA does with all of them.
struct launch_facts {
  int order_kind = -1;
  int value_bytes = -1;
  int payload_bytes = -1;
  int form = -1;  // its meaning is the kernel's own

  auto operator<=>(const launch_facts&) const = default;
};

class cuda_functor;

// A kernel with values for its parameters.
struct kernel_variant {
  const kernel_source* source;
  parameter_values values;
  launch_facts facts = {};

  // A user's operation, on OpenCL or on CUDA. Either lives only as long as the call.
  std::string_view expression = {};
  const cuda_functor* functor = nullptr;

  auto operator<=>(const kernel_variant&) const = default;
};

inline std::ostream& operator<<(std::ostream& out, const kernel_variant& variant) {
  out << variant.source->stem;
  for (std::size_t i = 0; i < max_parameters && variant.source->parameters[i] != nullptr; ++i) {
    out << ' ' << variant.source->parameters[i] << '=' << variant.values[i];
  }
  return out;
}

}  // namespace lanesort::detail
