#pragma once

// The integer names of everything under kernels/. A .h file here compiles as C++, CUDA and OpenCL C.

#ifdef __OPENCL_VERSION__
typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;
typedef int i32;
typedef long i64;
#define BEGIN_SHARED_TYPES
#define END_SHARED_TYPES
#else
#include <cstdint>
#define BEGIN_SHARED_TYPES namespace lanesort::detail {
#define END_SHARED_TYPES }
BEGIN_SHARED_TYPES
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
END_SHARED_TYPES
#endif

BEGIN_SHARED_TYPES

// A warp is 32 consecutive threads of a block, whatever the hardware's own width is.
enum { WARP = 32 };

// The words of a kernel's `spare` shared memory through which its warps exchange values.
enum { BLOCK_WORDS = 4 * WARP };

END_SHARED_TYPES
