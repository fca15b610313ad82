// An application with its own CUDA runtime, CUB and functor, and with per-thread default streams.

#include <cuda_fp16.h>
#include <cub/device/device_radix_sort.cuh>
#include <lanesort/cuda.hpp>
#include <lanesort/transform.cuh>

#include <vector>

namespace {

struct negate {
  __device__ int operator()(int a) const { return -a; }
};

// Before any other use of the library, so that it makes its pool and loads its kernels during the capture.
bool captures_first_calls(cudaStream_t stream) {
  constexpr int count = 100000;
  constexpr std::size_t bytes = count * sizeof(int);
  int* numbers = nullptr;
  if (cudaMalloc(&numbers, bytes) != cudaSuccess) return false;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  {
    const lanesort::queue q = lanesort::from_cuda(stream);
    const lanesort::view<int> x = lanesort::from_cuda(numbers, {count});
    lanesort::transform(q, negate{}, x, x);
    lanesort::sort(q, x, x);
  }
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  if (cudaStreamEndCapture(stream, &graph) != cudaSuccess) return false;
  if (cudaGraphInstantiateWithFlags(&replay, graph, 0) != cudaSuccess) return false;
  std::vector<int> host(count);
  for (const int step : {1, 3}) {
    for (int i = 0; i < count; ++i) host[i] = step * i;
    cudaMemcpyAsync(numbers, host.data(), bytes, cudaMemcpyDefault, stream);
    cudaGraphLaunch(replay, stream);
    cudaMemcpyAsync(host.data(), numbers, bytes, cudaMemcpyDefault, stream);
    if (cudaStreamSynchronize(stream) != cudaSuccess) return false;
    for (int i = 0; i < count; ++i) {
      if (host[i] != step * (i + 1 - count)) return false;
    }
  }
  return true;
}

bool stream_0_is_the_threads() {
  return lanesort::cuda_stream(lanesort::from_cuda(cudaStream_t{})) == cudaStreamPerThread;
}

bool sorts_as_cub_does(cudaStream_t stream) {
  const lanesort::queue q = lanesort::from_cuda(stream);

  constexpr int count = 100000;
  std::vector<__half> host;
  for (int i = 0; i < count; ++i) host.push_back(__int2half_rn(i * 37 % 2001 - 1000));
  const auto keys = lanesort::upload(q, host);
  const lanesort::array<__half> theirs(q, {count});
  const auto cub_sort = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, lanesort::cuda_pointer(keys),
                                          lanesort::cuda_pointer(theirs), count, 0, 16, stream);
  };
  std::size_t bytes = 0;
  cub_sort(nullptr, bytes);
  const lanesort::array<std::byte> scratch(q, {bytes});
  if (cub_sort(lanesort::cuda_pointer(scratch), bytes) != cudaSuccess) return false;

  lanesort::sort(q, keys, keys);
  return lanesort::download(q, keys) == lanesort::download(q, theirs);
}

}  // namespace

int main() {
  constexpr int skipped = 77;
  cudaStream_t stream = nullptr;
  if (cudaStreamCreate(&stream) != cudaSuccess) return skipped;
  if (!captures_first_calls(stream)) return 1;
  if (!stream_0_is_the_threads()) return 2;
  return sorts_as_cub_does(stream) ? 0 : 3;
}
