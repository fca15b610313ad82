#pragma once

#include <cuda_runtime_api.h>

#include "common/backend.hpp"

namespace lanesort::detail {

// What all queues on a CUDA device share. Its address tells one device's memory from another's.
struct cuda_device {
  lanesort::device description;
  device_profile profile;
  cudaMemPool_t pool;
  cudaStream_t releases;  // frees what several queues have used, so that none of them waits for another
  bool reaches_pageable_memory;
};

// Opens a device on first use. It stays open until the process ends, when the driver takes its pool back.
const cuda_device& open_cuda_device(int index);

}  // namespace lanesort::detail
