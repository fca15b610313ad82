// An application with its own CUDA runtime and CUB, beside the library's.

#include <cuda_fp16.h>
#include <cub/device/device_radix_sort.cuh>
#include <lanesort/cuda.hpp>

#include <vector>

int main() {
  constexpr int skipped = 77;
  cudaStream_t stream = nullptr;
  if (cudaStreamCreate(&stream) != cudaSuccess) return skipped;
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
  if (cub_sort(lanesort::cuda_pointer(scratch), bytes) != cudaSuccess) return 1;

  lanesort::sort(q, keys, keys);
  return lanesort::download(q, keys) == lanesort::download(q, theirs) ? 0 : 1;
}
