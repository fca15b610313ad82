#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

// Launches kernels/<stem>.cl over [0, count), with JOB_NUMBERS numbers and JOB_BUFFERS buffers. Each of the
// `blocks * threads` threads leaves its total in `totals`. torch_peer.py calls this too.
extern "C" cudaError_t lanesort_bench_launch(const char* stem, cudaStream_t stream, unsigned blocks,
                                             unsigned threads, std::uint64_t count,
                                             const std::int64_t* numbers, void* const* buffers, void* totals);
