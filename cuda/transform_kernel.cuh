#pragma once

// The library's own elementwise engine around a user's functor. The build turns this file, with all that it
// includes by a quoted path, into <lanesort/detail/transform_kernel.cuh>. It must compile as C++17.

#include <lanesort/detail/cuda_functor.hpp>

#include <cstring>
#include <type_traits>
#include <utility>

#include "cuda/dialect.cuh"
#include "kernels/elementwise/map.h"

namespace lanesort::detail {

template <class Functor>
struct functor_arguments : map_arguments {
  Functor functor;
};

template <class... In>
constexpr int input_size(std::size_t k) {
  constexpr int sizes[] = {sizeof(In)..., 0, 0};
  return sizes[k];
}

template <int WIDE, int TILED, class Functor, class Out, class... In>
struct transform_body {
  enum {
    OUT_BYTES = sizeof(Out),
    A_BYTES = input_size<In...>(0),
    B_BYTES = input_size<In...>(1),
    C_BYTES = input_size<In...>(2),
    OPERATIONS = 1,
    LIMB_OPERATIONS = 0
  };

#include "kernels/base/halves.cl"
#include "kernels/elementwise/map.cl"

  template <class T>
  FUNCTION auto unpacked(pack element) {
    if constexpr (std::is_same_v<T, lanesort::half>) {
      return from_half(static_cast<u16>(element.limb[0]));
    } else if constexpr (std::is_same_v<T, bfloat16>) {
      return from_bfloat16(static_cast<u16>(element.limb[0]));
    } else if constexpr (std::is_same_v<T, bool>) {
      return static_cast<u8>(element.limb[0]) != 0;
    } else {
      T value;
      memcpy(&value, &element, sizeof(T));
      return value;
    }
  }

  template <class Result>
  FUNCTION pack packed(const Result& result) {
    pack element = pack_of(0);
    if constexpr (std::is_same_v<Out, lanesort::half>) {
      element.limb[0] = to_half(static_cast<float>(result));
    } else if constexpr (std::is_same_v<Out, bfloat16>) {
      element.limb[0] = to_bfloat16(static_cast<float>(result));
    } else {
      const Out value = static_cast<Out>(result);
      memcpy(&element, &value, sizeof(Out));
    }
    return element;
  }

  template <std::size_t... k>
  FUNCTION pack call(const Functor& functor, const pack* elements, std::index_sequence<k...>) {
    return packed(functor(unpacked<In>(elements[k])...));
  }

  FUNCTION pack apply(const map_arguments* arguments, int /*operation*/, pack a, pack b, pack c) {
    const pack elements[] = {a, b, c};
    return call(static_cast<const functor_arguments<Functor>*>(arguments)->functor, elements,
                std::index_sequence_for<In...>());
  }
};

template <int wide, int tiled, class Functor, class Out, class... In>
__global__ void __launch_bounds__(cuda_functor::max_threads)
    transform_kernel(const __grid_constant__ functor_arguments<Functor> arguments, u8* out, const u8* a,
                     const u8* b, const u8* c) {
  extern __shared__ uint4 lanesort_tiles[];
  transform_body<wide, tiled, Functor, Out, In...>::map_elements(&arguments, {out, a, b, c},
                                                                 reinterpret_cast<u8*>(lanesort_tiles));
}

template <class Functor, class Out, class... In>
class functor_kernels final : public cuda_functor {
 public:
  explicit functor_kernels(const Functor& functor) : functor_(functor) {}

  int load(bool wide, bool tiled) const override {
    cudaFuncAttributes attributes;
    return reported(cudaFuncGetAttributes(&attributes, kernel_for(wide, tiled)));
  }

  int launch(bool wide, bool tiled, const configuration& how) const override {
    functor_arguments<Functor> arguments{*static_cast<const map_arguments*>(how.arguments), functor_};
    void** const pointers = const_cast<void**>(how.pointers);
    void* parameters[] = {&arguments, pointers, pointers + 1, pointers + 2, pointers + 3};
    return reported(cudaLaunchKernel(kernel_for(wide, tiled), how.blocks, how.threads, parameters,
                                     how.shared_bytes, static_cast<cudaStream_t>(how.stream)));
  }

 private:
  template <int wide>
  static const void* kernel_for(bool tiled) {
    return reinterpret_cast<const void*>(tiled ? &transform_kernel<wide, 1, Functor, Out, In...>
                                               : &transform_kernel<wide, 0, Functor, Out, In...>);
  }

  static const void* kernel_for(bool wide, bool tiled) {
    constexpr bool has_wide = sizeof(Out) <= WIDEST_IN_VECTOR && ((sizeof(In) <= WIDEST_IN_VECTOR) && ...);
    return wide ? kernel_for<has_wide>(tiled) : kernel_for<0>(tiled);
  }

  // A failure becomes an exception, so the application's next check must not find it too.
  static int reported(cudaError_t status) {
    if (status != cudaSuccess) cudaGetLastError();
    return status;
  }

  const Functor& functor_;
};

}  // namespace lanesort::detail
