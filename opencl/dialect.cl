// What the files under kernels/ ask of a backend, for OpenCL C 1.2. cuda/dialect.cuh is its twin. Every
// program starts with this text, and opencl/sources.cpp defines the capabilities and the flags that it tests.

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

// The specialization constant of this name if the launch gave one, and otherwise the run-time value.
#define SPECIALIZED(name, value) (SPECIALIZED_##name >= 0 ? SPECIALIZED_##name : (value))

// `bytes` is a kernel parameter. Width 0 stands for no element at all.
#define JOINED(prefix, bytes) prefix##bytes
#define UNSIGNED_OF(bytes) JOINED(unsigned_of_, bytes)
#define WORD_OF(bytes) JOINED(word_of_, bytes)
#define LOW_BYTES(bytes, number) ((UNSIGNED_OF(bytes))((bytes) == 16 ? 0 : (number)))
#define REAL_OF(bytes) JOINED(real_of_, bytes)
#define NUMBER_OF(bytes, is_float) JOINED(NUMBER_IF_FLOAT_, is_float)(bytes)
#define NUMBER_IF_FLOAT_0 WORD_OF
#define NUMBER_IF_FLOAT_1 REAL_OF
typedef uchar unsigned_of_0, unsigned_of_1;
typedef ushort unsigned_of_2;
typedef uint unsigned_of_4, word_of_1, word_of_2, word_of_4;
typedef ulong unsigned_of_8, word_of_8;
typedef uint4 unsigned_of_16;
typedef float real_of_2, real_of_4;
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define HAS_DOUBLE 1
typedef double real_of_8;
#else
#define HAS_DOUBLE 0
#endif

FUNCTION uint thread_index() { return (uint)get_local_id(0); }
FUNCTION uint block_index() { return (uint)get_group_id(GRID_DIMENSION); }
FUNCTION uint block_threads() { return (uint)get_local_size(0); }
#if GRID_DIMENSION == 0
FUNCTION uint grid_blocks() { return (uint)get_num_groups(0); }
#else
// PoCL tells its optimiser that this dimension is short, however long it is. The qualifier hides that.
FUNCTION uint grid_blocks() {
  const volatile size_t blocks = get_num_groups(GRID_DIMENSION);
  return (uint)blocks;
}
#endif

// Orders a work-group's accesses to local memory; the second, to global memory as well.
FUNCTION void block_barrier() { barrier(CLK_LOCAL_MEM_FENCE); }
FUNCTION void block_barrier_global() { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

// Launches do not overlap here.
FUNCTION void wait_for_previous_launch() {}
FUNCTION void release_next_launch() {}

// Copies an element from global to local memory. It has arrived after `wait_for_fetches` and a barrier.
#if HAS_PTX && PTX_ARCHITECTURE >= 8
#define FETCH(destination, source)                                              \
  (sizeof(*(source)) >= 4 ? fetch_bytes(destination, source, sizeof(*(source))) \
                          : (void)(*(destination) = *(source)))
FUNCTION void fetch_bytes(__local void* destination, __global const void* source, const uint bytes) {
  const uint to = (uint)(size_t)destination;
  if (bytes == 4) asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(to), "l"(source));
  if (bytes == 8) asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" ::"r"(to), "l"(source));
  if (bytes == 16) asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(to), "l"(source));
}
FUNCTION void wait_for_fetches() { asm volatile("cp.async.wait_all;" ::: "memory"); }
#else
#define FETCH(destination, source) (*(destination) = *(source))
FUNCTION void wait_for_fetches() {}
#endif

#include "opencl/ptx_subgroups.cl"
#include "opencl/subgroups.cl"
