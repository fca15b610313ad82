#pragma once

// Turns a kernel file's `run` into a __global__ function, and lists its instances for the backend.

#include <algorithm>

#include "common/runtime/instantiate.hpp"
#include "common/runtime/kernel.hpp"
#include "cuda/dialect.cuh"

namespace lanesort::detail {

// The threads that a multiprocessor holds at once. ptxas ignores a launch bound that asks for more.
#if __CUDA_ARCH__ == 750
inline constexpr int resident_threads = 1024;
#elif __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000 || __CUDA_ARCH__ == 1030
inline constexpr int resident_threads = 2048;
#else
inline constexpr int resident_threads = 1536;
#endif

template <class Body, int max_threads, int min_blocks, class Arguments, class Buffers, class Shared>
__global__ void __launch_bounds__(max_threads, std::min(min_blocks, resident_threads / max_threads))
    entry(const __grid_constant__ Arguments arguments, const Buffers buffers) {
  __shared__ u32 exchange[EXCHANGE_WORDS];
  extern __shared__ uint4 dynamic_shared[];
  if constexpr (!requires { Body::WAITS_ITSELF; }) wait_for_previous_launch();
  Body::run(&arguments, buffers, exchange, reinterpret_cast<Shared*>(dynamic_shared));
}

// Deduces the entry point from the type of `run`, whose address host code may not take.
template <class Run>
struct entry_of;

template <class Arguments, class Buffers, class Shared>
struct entry_of<void(const Arguments*, Buffers, u32*, Shared*)> {
  template <class Body, int max_threads, int min_blocks>
  static const void* address() {
    return reinterpret_cast<const void*>(&entry<Body, max_threads, min_blocks, Arguments, Buffers, Shared>);
  }
};

template <const auto& kernel, template <int...> class Body, int... values>
void add_instance(instance_list& list) {
  constexpr occupancy wanted = kernel.occupancy_of({values...});
  using body = Body<values...>;
  list.push_back(
      {{values...}, entry_of<decltype(body::run)>::template address<body, wanted.threads, wanted.blocks>()});
}

}  // namespace lanesort::detail

// A file of cuda/kernels/ includes generated/<stem>_kernel.cuh for each kernel of its family, and lists the
// instances:
//
//   LANESORT_INSTANCES(stem) { LANESORT_BUILD_SINGLE_TEMPLATE(stem, key_widths, other parameters...); }
#define LANESORT_INSTANCES(stem) void list_##stem(instance_list& list)

// Adds the one instance with these parameters.
#define LANESORT_BUILD_TEMPLATE(stem, ...) \
  add_instance<stem##_kernel, stem##_body __VA_OPT__(, ) __VA_ARGS__>(list)

// Adds an instance for each value of a list, which is the first parameter.
#define LANESORT_BUILD_SINGLE_TEMPLATE(stem, values, ...) \
  for_each_value(values{},                                \
                 [&]<int first>() { LANESORT_BUILD_TEMPLATE(stem, first __VA_OPT__(, ) __VA_ARGS__); })

// Adds an instance for each pair of values of two lists, which are the first two parameters.
#define LANESORT_BUILD_DOUBLE_TEMPLATE(stem, first_values, second_values, ...)  \
  for_each_pair(first_values{}, second_values{}, [&]<int first, int second>() { \
    LANESORT_BUILD_TEMPLATE(stem, first, second __VA_OPT__(, ) __VA_ARGS__);    \
  })
