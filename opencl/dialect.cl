// What the files under kernels/ ask of a backend, for OpenCL C 1.2. cuda/dialect.cuh is its twin.

#include "integers.h"

#define ALIGNED(bytes) __attribute__((aligned(bytes)))

// Inlining and unrolling keep arrays in registers on a GPU. On a CPU they only lengthen the build, but Mesa's
// llvmpipe crashes on a barrier in a function that is not inlined.
#if FOR_GPU || FOR_MESA
#define FUNCTION static inline __attribute__((always_inline))
#else
#define FUNCTION static inline
#endif
#if FOR_GPU
#define UNROLL _Pragma("unroll")
#else
#define UNROLL
#endif
#define ROLLED _Pragma("unroll 1")

// The build's time is the user's, so a loop that few threads run stays short.
#define SELDOM ROLLED

// A run-time value, or the constant that the build was told for it; see `launch_facts` in common/kernel.hpp.
#define KNOWN(fact, value) (KNOWN_##fact >= 0 ? KNOWN_##fact : (value))

// `bytes` is a kernel parameter. Width 0 stands for no element at all.
#define JOINED(prefix, bytes) prefix##bytes
#define UNSIGNED_OF(bytes) JOINED(unsigned_of_, bytes)
#define WORD_OF(bytes) JOINED(word_of_, bytes)
#define LOW_BYTES(bytes, number) ((UNSIGNED_OF(bytes))((bytes) == 16 ? 0 : (number)))
#define REAL_OF(bytes) JOINED(real_of_, bytes)
typedef u8 unsigned_of_0, unsigned_of_1;
typedef u16 unsigned_of_2;
typedef u32 unsigned_of_4, word_of_1, word_of_2, word_of_4;
typedef u64 unsigned_of_8, word_of_8;
typedef uint4 unsigned_of_16;
typedef float real_of_2, real_of_4;
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define HAS_DOUBLE 1
typedef double real_of_8;
#else
#define HAS_DOUBLE 0
#endif

FUNCTION u32 thread_index() { return (u32)get_local_id(0); }
FUNCTION u32 block_index() { return (u32)get_group_id(0); }
FUNCTION u32 block_threads() { return (u32)get_local_size(0); }
FUNCTION u32 grid_blocks() { return (u32)get_num_groups(0); }

// Orders a work-group's accesses to local memory; the second, to global memory as well.
FUNCTION void block_barrier() { barrier(CLK_LOCAL_MEM_FENCE); }
FUNCTION void block_barrier_global() { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

// Launches do not overlap here.
FUNCTION void wait_for_previous_launch() {}

// Copies an element from global to local memory. It has arrived after `wait_for_fetches` and a barrier.
#if NATIVE_WARPS && NVIDIA_ARCHITECTURE >= 8
#define FETCH(destination, source)                                              \
  (sizeof(*(source)) >= 4 ? fetch_bytes(destination, source, sizeof(*(source))) \
                          : (void)(*(destination) = *(source)))
FUNCTION void fetch_bytes(__local void* destination, __global const void* source, const u32 bytes) {
  const u32 to = (u32)(size_t)destination;
  if (bytes == 4) asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(to), "l"(source));
  if (bytes == 8) asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" ::"r"(to), "l"(source));
  if (bytes == 16) asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(to), "l"(source));
}
FUNCTION void wait_for_fetches() { asm volatile("cp.async.wait_all;" ::: "memory"); }
#else
#define FETCH(destination, source) (*(destination) = *(source))
FUNCTION void wait_for_fetches() {}
#endif

FUNCTION void prefetch_line(__global const u8* address) {
#if NATIVE_WARPS
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

// The same value, which the compiler takes for a new one: what follows from it is computed again, not kept.
FUNCTION u32 afresh(u32 value) {
#if NATIVE_WARPS
  asm volatile("" : "+r"(value));
#endif
  return value;
}

#if NATIVE_WARPS  // NVIDIA's OpenCL has no sub-groups, but takes inline PTX.

FUNCTION void native_warp_barrier() { asm volatile("bar.warp.sync 0xffffffff;" ::: "memory"); }

FUNCTION u32 native_shuffle(u32 value, u32 source) {
  u32 result;
  asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(result) : "r"(value), "r"(source));
  return result;
}

FUNCTION u32 native_shuffle_up(u32 value, u32 distance) {
  u32 result;
  asm volatile("shfl.sync.up.b32 %0, %1, %2, 0, 0xffffffff;" : "=r"(result) : "r"(value), "r"(distance));
  return result;
}

FUNCTION u32 native_ballot(bool vote) {
  u32 result;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
               : "=r"(result)
               : "r"((u32)vote));
  return result;
}

FUNCTION u32 native_agreeing(u32 threads, u32 value, u32 bit) {
  asm volatile(
      "{ .reg .pred p, q; .reg .b32 a, b;"
      "  setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 a, p, 0xffffffff; @!p not.b32 a, a;"
      "  setp.ne.u32 q, %2, 0; vote.sync.ballot.b32 b, q, 0xffffffff; @!q not.b32 b, b;"
      "  lop3.b32 %0, %0, a, b, 0x80; }"
      : "+r"(threads)
      : "r"(value & bit), "r"(value & 2 * bit));
  return threads;
}

FUNCTION u32 native_warp_sum(u32 value) {
#if NVIDIA_ARCHITECTURE >= 8
  asm volatile("redux.sync.add.u32 %0, %0, 0xffffffff;" : "+r"(value));
#else
  UNROLL for (u32 bit = 1; bit < WARP; bit *= 2) value += native_shuffle(value, thread_index() ^ bit);
#endif
  return value;
}

FUNCTION u32 native_warp_max(u32 value) {
#if NVIDIA_ARCHITECTURE >= 8
  asm volatile("redux.sync.max.u32 %0, %0, 0xffffffff;" : "+r"(value));
#else
  UNROLL for (u32 bit = 1; bit < WARP; bit *= 2) {
    value = max(value, native_shuffle(value, thread_index() ^ bit));
  }
#endif
  return value;
}

FUNCTION bool native_block_any(bool vote) {
  u32 result;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; bar.red.or.pred p, 0, p; selp.u32 %0, 1, 0, p; }"
               : "=r"(result)
               : "r"((u32)vote)
               : "memory");
  return result != 0;
}

#endif
