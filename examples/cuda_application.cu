// lanesort inside a CUDA application: on its stream and its memory, captured in its graph beside its own
// kernel.

#include <lanesort/cuda.hpp>

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <vector>

namespace ls = lanesort;

namespace {

constexpr int count = 100000;

__host__ __device__ unsigned next_state(unsigned state) { return state * 1664525U + 1013904223U; }

__global__ void advance(unsigned* states) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) states[i] = next_state(states[i] + i);
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

}  // namespace

int main() try {
  if (int devices = 0; cudaGetDeviceCount(&devices) != cudaSuccess) {
    std::puts("found no CUDA device");
    return 77;
  }
  cudaStream_t stream = nullptr;
  unsigned* states = nullptr;
  check(cudaStreamCreate(&stream));
  check(cudaMalloc(&states, count * sizeof(unsigned)));
  check(cudaMemsetAsync(states, 0, count * sizeof(unsigned), stream));

  // Borrow the stream and the memory, and give the sort its scratch, so that the graph allocates nothing.
  const ls::queue q = ls::from_cuda(stream);
  const ls::view<unsigned> keys = ls::from_cuda(states, {count});
  const std::size_t bytes = ls::prepare(q, [&](ls::queue& dry) { ls::sort(dry, keys, keys); });
  std::byte* scratch = nullptr;
  check(cudaMalloc(&scratch, bytes));
  q.set_scratch(ls::from_cuda(scratch, {bytes}));

  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  advance<<<(count + 255) / 256, 256, 0, stream>>>(states);
  ls::sort(q, keys, keys);
  check(cudaStreamEndCapture(stream, &graph));

  cudaGraphExec_t step = nullptr;
  check(cudaGraphInstantiate(&step, graph));
  std::vector<unsigned> wanted(count);
  for (int replay = 0; replay < 3; ++replay) {
    check(cudaGraphLaunch(step, stream));
    for (unsigned i = 0; i < count; ++i) wanted[i] = next_state(wanted[i] + i);
    std::sort(wanted.begin(), wanted.end());
  }
  const bool right = ls::download(q, keys) == wanted;
  std::printf("three replays with %zu bytes of scratch: %s\n", bytes, right ? "right" : "WRONG");

  check(cudaGraphExecDestroy(step));
  check(cudaGraphDestroy(graph));
  check(cudaFree(scratch));
  check(cudaFree(states));
  check(cudaStreamDestroy(stream));
  return right ? 0 : 1;
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}
