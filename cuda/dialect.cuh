#pragma once

// What the files under kernels/ ask of a backend, and the OpenCL C built-ins that they use, for CUDA.
// A kernel's text is the body of a class template whose parameters are the kernel's.

#include <cuda_runtime.h>

#include <type_traits>

#include "kernels/base/integers.h"

#define FUNCTION static __device__ __forceinline__
#define ALIGNED(bytes) alignas(bytes)
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define SELDOM UNROLL
#define SPECIALIZED(name, value) (value)
#define UNSIGNED_OF(bytes) unsigned_of<bytes>
#define WORD_OF(bytes) unsigned_of<(bytes) == 8 ? 8 : 4>
#define LOW_BYTES(bytes, number) low_bytes<bytes>(number)
#define REAL_OF(bytes) std::conditional_t<(bytes) == 8, double, float>
#define NUMBER_OF(bytes, is_float) std::conditional_t<(is_float) != 0, REAL_OF(bytes), WORD_OF(bytes)>

#define HAS_SUBGROUPS 1
#define HAS_PTX 1
#define PTX_ARCHITECTURE (__CUDA_ARCH__ / 100)
#define HAS_DOUBLE 1
#define FRAGILE_BARRIERS 0

// The compiler infers address spaces.
#define __global
#define __local

namespace lanesort::detail {

template <int bytes>
using unsigned_of = std::conditional_t<
    bytes == 16, uint4,
    std::conditional_t<bytes == 8, u64,
                       std::conditional_t<bytes == 4, u32, std::conditional_t<bytes == 2, u16, u8>>>>;

// A number as an unsigned integer of up to 8 bytes; 0 at 16.
template <int bytes>
FUNCTION unsigned_of<bytes> low_bytes(u64 number) {
  if constexpr (bytes == 16) {
    return {};
  } else {
    return static_cast<unsigned_of<bytes>>(number);
  }
}

FUNCTION u32 thread_index() { return threadIdx.x; }
FUNCTION u32 block_index() { return blockIdx.x; }
FUNCTION u32 block_threads() { return blockDim.x; }
FUNCTION u32 grid_blocks() { return gridDim.x; }
FUNCTION void block_barrier() { __syncthreads(); }
FUNCTION void block_barrier_global() { __syncthreads(); }

// A launch may start while the one before it drains. All earlier ones are done, unless that one has called
// `release_next_launch`. The entry point waits at once, unless the kernel declares `enum { WAITS_ITSELF }`:
// then each thread calls this before it writes anything, or reads what the launch before it writes.
FUNCTION void wait_for_previous_launch() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Lets the next launch start although the one before this may still be running. The next one must know that.
FUNCTION void release_next_launch() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Copies an element from global to shared memory, from Ampere on without a register. It has arrived for the
// block after `wait_for_fetches` and a barrier.
#define FETCH(destination, source) fetch(destination, source)
template <class T>
FUNCTION void fetch(T* destination, const T* source) {
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(T) >= 4) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(
                     static_cast<u32>(__cvta_generic_to_shared(destination))),
                 "l"(source), "n"(sizeof(T)));
    return;
  }
#endif
  *destination = *source;
}

FUNCTION void wait_for_fetches() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

FUNCTION u32 mul_hi(u32 a, u32 b) { return __umulhi(a, b); }
FUNCTION u64 mul_hi(u64 a, u64 b) { return __umul64hi(a, b); }
FUNCTION u64 upsample(u32 high, u32 low) { return u64{high} << 32 | low; }
FUNCTION double as_double(u64 bits) { return __longlong_as_double(bits); }
FUNCTION u64 as_ulong(double value) { return __double_as_longlong(value); }
FUNCTION u32 clz(u32 value) { return __clz(value); }
FUNCTION u64 clz(u64 value) { return __clzll(value); }
FUNCTION u32 popcount(u32 value) { return __popc(value); }

FUNCTION u32 atomic_inc(u32* counter) { return atomicAdd(counter, 1U); }
FUNCTION u32 atomic_add(u32* counter, u32 value) { return atomicAdd(counter, value); }
FUNCTION u32 atomic_or(u32* bits, u32 value) { return atomicOr(bits, value); }
FUNCTION u32 atomic_max(u32* most, u32 value) { return atomicMax(most, value); }
FUNCTION u32 atomic_cmpxchg(u32* place, u32 expected, u32 value) { return atomicCAS(place, expected, value); }

FUNCTION void subgroup_barrier() { __syncwarp(); }
FUNCTION u32 subgroup_shuffle(u32 value, u32 source) { return __shfl_sync(~0U, value, source); }
FUNCTION u32 subgroup_shuffle_up(u32 value, u32 distance) { return __shfl_up_sync(~0U, value, distance); }
FUNCTION u32 subgroup_ballot(bool vote) { return __ballot_sync(~0U, vote); }
FUNCTION bool ptx_block_any(bool vote) { return __syncthreads_or(vote); }

FUNCTION u32 subgroup_sum(u32 value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(~0U, value);
#else
  UNROLL for (u32 bit = 1; bit < WARP; bit *= 2) value += __shfl_xor_sync(~0U, value, bit);
  return value;
#endif
}

FUNCTION u32 subgroup_max(u32 value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(~0U, value);
#else
  UNROLL for (u32 bit = 1; bit < WARP; bit *= 2) value = max(value, __shfl_xor_sync(~0U, value, bit));
  return value;
#endif
}

}  // namespace lanesort::detail
