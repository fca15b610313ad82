// The files of kernels/, compiled as CUDA. opencl/entry.cl is its twin.

#include "benchmarks/cuda/kernels.hpp"

#include <algorithm>
#include <cstring>

#include "benchmarks/kernels/job.h"

#define FUNCTION static __device__ __forceinline__
#define __global

namespace lanesort::bench {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

__device__ inline u32 as_uint(float value) { return __float_as_uint(value); }
__device__ inline float as_float(u32 bits) { return __uint_as_float(bits); }

#include "benchmarks/kernels/elements.h"
#include "benchmarks/kernels/keys.h"

// Each file, in a namespace named after it.
#include "bench_kernels.cuh"

template <u64 (*visit)(u64, const job*)>
__global__ void visit_all(const __grid_constant__ job work, u64 count, u64* totals) {
  const u64 share = (count / gridDim.x / blockDim.x + 1) * blockDim.x;
  const u64 end = min(count, (blockIdx.x + 1) * share);
  u64 total = 0;
  for (u64 i = blockIdx.x * share + threadIdx.x; i < end; i += blockDim.x) total += visit(i, &work);
  // A repeated launch leaves no dirty line in the cache.
  u64& kept = totals[blockIdx.x * blockDim.x + threadIdx.x];
  if (kept != total) kept = total;
}

}  // namespace lanesort::bench

cudaError_t lanesort_bench_launch(const char* stem, cudaStream_t stream, unsigned blocks, unsigned threads,
                                  std::uint64_t count, const std::int64_t* numbers, void* const* buffers,
                                  void* totals) {
  using namespace lanesort::bench;
  job work{};
  std::copy_n(numbers, JOB_NUMBERS, work.number);
  for (int i = 0; i < JOB_BUFFERS; ++i) work.buffer[i] = static_cast<u8*>(buffers[i]);
#define LAUNCH_IF_NAMED(name)                                                     \
  if (std::strcmp(stem, #name) == 0) {                                            \
    visit_all<lanesort::bench::name::visit>                                       \
        <<<blocks, threads, 0, stream>>>(work, count, static_cast<u64*>(totals)); \
    return cudaGetLastError();                                                    \
  }
  BENCH_KERNELS(LAUNCH_IF_NAMED)
  return cudaErrorSymbolNotFound;
}
