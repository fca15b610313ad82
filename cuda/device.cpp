#include "cuda/device.hpp"

#include <limits>
#include <map>
#include <mutex>

#include "cuda/runtime.hpp"

namespace lanesort::detail {
namespace {

cudaDeviceProp properties_of(int index) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "describe the device");
  return properties;
}

bool is_new_enough(const cudaDeviceProp& properties) {
  return 10 * properties.major + properties.minor >= oldest_architecture();
}

device_profile profile_of(const cudaDeviceProp& properties) {
  return {.row = properties.major == 9 ? tuning_row::hopper : tuning_row::nvidia,
          .max_threads = static_cast<u32>(properties.maxThreadsPerBlock),
          .shared_bytes = static_cast<u32>(properties.sharedMemPerBlockOptin) - exchange_bytes(0),
          .compute_units = static_cast<u32>(properties.multiProcessorCount),
          .max_allocation = std::numeric_limits<i64>::max(),
          .has_double = true,
          .has_subgroups = true,
          .handles_are_addresses = true,
          .fast_double = has_fast_double(properties.name),
          .has_forward_progress = true,
          .has_cub = true,
          .has_quick_launches = true};
}

// A pool of our own, which keeps what it is given back, so that the device's default pool stays as it is.
cudaMemPool_t make_pool(int index) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, index};
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &properties), "create a memory pool");
  u64 keep = std::numeric_limits<u64>::max();
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep), "configure the memory pool");
  return pool;
}

}  // namespace

std::vector<device> cuda_devices() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) {  // no driver, or no device
    cudaGetLastError();
    return {};
  }
  std::vector<cudaDeviceProp> present;
  present.reserve(static_cast<std::size_t>(count));
  for (int index = 0; index < count; ++index) present.push_back(properties_of(index));
  return usable_cuda_devices(present);
}

std::vector<device> usable_cuda_devices(std::span<const cudaDeviceProp> present) {
  std::vector<device> found;
  for (int index = 0; const cudaDeviceProp& properties : present) {
    if (is_new_enough(properties)) found.emplace_back(backend::cuda, index, properties.name, true);
    ++index;
  }
  return found;
}

const void* find_instance(const kernel_variant& variant) {
  instance_list list;
  if (variant.source->list_cuda_instances != nullptr) variant.source->list_cuda_instances(list);
  const auto found = std::ranges::find(list, variant.values, &instance::values);
  if (found == list.end()) fail(errc::unsupported, "the CUDA backend has no kernel ", variant);
  return found->function;
}

const cuda_device& open_cuda_device(int index) {
  // Never destroyed, because an application's static arrays may outlive any static of ours.
  static auto& opened = *new std::map<int, cuda_device>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (const auto known = opened.find(index); known != opened.end()) return known->second;

  int count = 0;
  check(cudaGetDeviceCount(&count), "count the devices");
  require(index >= 0 && index < count, "there is no CUDA device ", index, " among the ", count, " present");
  const cudaDeviceProp properties = properties_of(index);
  if (!is_new_enough(properties)) {
    fail(errc::unsupported, properties.name, " is sm_", properties.major, properties.minor,
         ", but this build's kernels need sm_", oldest_architecture(), " or later");
  }
  const current_device current(index);
  const relaxed_capture relaxed;
  cudaMemPool_t pool = properties.memoryPoolsSupported != 0 ? make_pool(index) : nullptr;
  const device description(backend::cuda, index, properties.name, true);
  cuda_device made{description, profile_of(properties), pool, nullptr, properties.pageableMemoryAccess != 0};
  check(cudaStreamCreateWithFlags(&made.releases, cudaStreamNonBlocking), "create a stream");
  return opened.emplace(index, made).first->second;
}

}  // namespace lanesort::detail
