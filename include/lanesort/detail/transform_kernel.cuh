#pragma once

// The library's own elementwise engine, kernels/map.cl, around a user's functor.

#include <cuda_runtime.h>
#include <lanesort/detail/cuda_functor.hpp>

#include <cstring>
#include <type_traits>
#include <utility>

// The engine's macros, and the names of its that programs often define, hold for this file alone.
#pragma push_macro("FUNCTION")
#pragma push_macro("UNROLL")
#pragma push_macro("ROLLED")
#pragma push_macro("NATIVE_WARPS")
#pragma push_macro("__global")
#pragma push_macro("__local")
#pragma push_macro("BEGIN_SHARED_TYPES")
#pragma push_macro("END_SHARED_TYPES")
#pragma push_macro("WARP")
#pragma push_macro("MAX_RANK")
#undef FUNCTION
#undef UNROLL
#undef ROLLED
#undef NATIVE_WARPS
#undef __global
#undef __local
#undef BEGIN_SHARED_TYPES
#undef END_SHARED_TYPES
#undef WARP
#undef MAX_RANK

#define FUNCTION static __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define NATIVE_WARPS 1
#define __global
#define __local

// The kernel files lie at the root of the source tree, and beside this file once installed.
// clang-format off
#define LANESORT_QUOTED(path) #path
#if __has_include("../../../kernels/map.cl")
#define LANESORT_KERNEL_FILE(name) LANESORT_QUOTED(../../../kernels/name)
#else
#define LANESORT_KERNEL_FILE(name) LANESORT_QUOTED(kernels/name)
#endif
// clang-format on

#include LANESORT_KERNEL_FILE(map.h)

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
    OPERATIONS = 1
  };

  FUNCTION u32 thread_index() { return threadIdx.x; }
  FUNCTION u32 block_index() { return blockIdx.x; }
  FUNCTION u32 block_threads() { return blockDim.x; }
  FUNCTION void block_barrier() { __syncthreads(); }
  FUNCTION u32 mul_hi(u32 a, u32 b) { return __umulhi(a, b); }

#include LANESORT_KERNEL_FILE(halves.cl)
#include LANESORT_KERNEL_FILE(map.cl)

  template <class T>
  FUNCTION auto unpacked(pack element) {
    if constexpr (std::is_same_v<T, lanesort::half>) {
      return from_half(static_cast<u16>(element.word[0]));
    } else if constexpr (std::is_same_v<T, bfloat16>) {
      return from_bfloat16(static_cast<u16>(element.word[0]));
    } else if constexpr (std::is_same_v<T, bool>) {
      return static_cast<u8>(element.word[0]) != 0;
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
      element.word[0] = to_half(static_cast<float>(result));
    } else if constexpr (std::is_same_v<Out, bfloat16>) {
      element.word[0] = to_bfloat16(static_cast<float>(result));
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
  transform_body<wide, tiled, Functor, Out, In...>::run(&arguments, nullptr,
                                                        reinterpret_cast<u8*>(lanesort_tiles), out, a, b, c);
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
    constexpr bool has_wide = sizeof(Out) <= WIDEST_IN_SPAN && ((sizeof(In) <= WIDEST_IN_SPAN) && ...);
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

#undef LANESORT_KERNEL_FILE
#undef LANESORT_QUOTED
#pragma pop_macro("FUNCTION")
#pragma pop_macro("UNROLL")
#pragma pop_macro("ROLLED")
#pragma pop_macro("NATIVE_WARPS")
#pragma pop_macro("__global")
#pragma pop_macro("__local")
#pragma pop_macro("BEGIN_SHARED_TYPES")
#pragma pop_macro("END_SHARED_TYPES")
#pragma pop_macro("WARP")
#pragma pop_macro("MAX_RANK")
