#pragma once

#include <cuda_runtime_api.h>

#include "common/runtime/backend.hpp"

namespace lanesort::detail {

// What all queues on a CUDA device share. Its address tells one device's memory from another's.
struct cuda_device {
  lanesort::device description;
  device_profile profile;
  cudaMemPool_t pool;     // null on a GPU that has none, such as some virtual ones
  cudaStream_t releases;  // frees what several queues have used, so that none of them waits for another
  bool reaches_pageable_memory;
};

// Opens a device on first use. It stays open until the process ends, when the driver takes its pool back.
const cuda_device& open_cuda_device(int index);

// The device must outlive the queue and its arrays.
std::unique_ptr<backend_queue> open_cuda_queue(const cuda_device& device);

// Lists those of these GPUs that are new enough for the build's kernels. Each keeps its place as its index.
std::vector<device> usable_cuda_devices(std::span<const cudaDeviceProp> present);

// The oldest compute capability that the kernels are compiled for, such as 75.
int oldest_architecture();

// The __global__ function of a variant. It needs no device, and throws if the library was built without it.
const void* find_instance(const kernel_variant& variant);

}  // namespace lanesort::detail
