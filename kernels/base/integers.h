#pragma once

// The integer types of everything under kernels/. A .h file there is common to the host and the kernels: it
// compiles as C++, CUDA and OpenCL C, and marks its functions COMMON_FUNCTION.

#ifdef __OPENCL_VERSION__
typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;
typedef int i32;
typedef long i64;
#define BEGIN_COMMON
#define END_COMMON
#define COMMON_FUNCTION FUNCTION
#else
#include <cstdint>
#define BEGIN_COMMON namespace lanesort::detail {
#define END_COMMON }
#ifdef __CUDACC__
#define COMMON_FUNCTION __host__ __device__ __forceinline__ constexpr
#else
#define COMMON_FUNCTION constexpr
#endif
BEGIN_COMMON
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
END_COMMON
#endif

BEGIN_COMMON

// A warp is 32 consecutive threads of a block, whatever the hardware's own width is.
enum { WARP = 32 };

// Every kernel gets shared memory named `exchange`, through which scans, reductions and votes pass their
// values. This many u32 of it carry values between the warps of a block. Without HAS_SUBGROUPS, one more for
// each thread follows them, to carry values within a warp.
enum { EXCHANGE_WORDS = 4 * WARP };

// Lays out shared memory: returns where the next array starts, and adds its size to `used`.
COMMON_FUNCTION u32 next_array(u32* used, u32 bytes) {
  *used += bytes;
  return *used - bytes;
}

END_COMMON
