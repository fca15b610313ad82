#include <sys/uio.h>
#include <unistd.h>
#include <lanesort/cuda.hpp>
#include <lanesort/detail/cuda_functor.hpp>

#include <array>
#include <atomic>
#include <map>
#include <thread>

#include "common/runtime/queue_state.hpp"
#include "cuda/device.hpp"
#include "cuda/library_call.hpp"
#include "cuda/ordering.hpp"
#include "cuda/runtime.hpp"

namespace lanesort {
namespace detail {
namespace {

void* address_of(const region& place) { return static_cast<char*>(place.handle) + place.offset; }

bool host_can_read(void* address) {
  char byte = 0;
  const iovec to{&byte, 1}, from{address, 1};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1;
}

class cuda_queue final : public backend_queue {
 public:
  cuda_queue(const cuda_device& device, cudaStream_t borrowed) : device_(device), stream_(borrowed) {}

  explicit cuda_queue(const cuda_device& device) : device_(device), owns_stream_(true) {
    const current_device current(index());
    check(cudaStreamCreate(&stream_), "create a stream");
  }

  ~cuda_queue() override {
    if (owns_stream_) destroy_on(index(), [&] { cudaStreamDestroy(stream_); });
  }

  cudaStream_t stream() const { return stream_; }
  const lanesort::device& device() const override { return device_.description; }
  device_profile profile() const override { return device_.profile; }
  const void* context() const override { return &device_; }

  bool can_reach(const region& place) override {
    const current_device current(index());
    cudaPointerAttributes found{};
    check(cudaPointerGetAttributes(&found, address_of(place)), "examine a pointer");
    if (found.type == cudaMemoryTypeUnregistered ? device_.reaches_pageable_memory
                                                 : found.devicePointer == address_of(place))
      return true;
    // What a graph allocates has no mapping until the graph runs. Unlike pageable memory, the host has none
    // either.
    return capture_of(stream_) != 0 && !host_can_read(address_of(place));
  }

  void* allocate(i64 bytes) override {
    const current_device current(index());
    last_thread_ = std::this_thread::get_id();
    void* memory = nullptr;
    if (device_.pool == nullptr && capture_of(stream_) != 0) {
      fail(errc::unsupported, device_.description.name(),
           " has no memory pools, so a graph cannot allocate; make arrays before the capture, and use "
           "set_scratch");
    }
    const relaxed_capture relaxed;
    const auto size = static_cast<std::size_t>(bytes);
    const cudaError_t status = device_.pool == nullptr
                                   ? cudaMalloc(&memory, size)
                                   : cudaMallocFromPoolAsync(&memory, size, device_.pool, stream_);
    if (status != cudaSuccess) check(status, describe("allocate ", bytes, " bytes").c_str());
    return memory;
  }

  void release(void* handle) noexcept override { free_on(stream_for_any_thread(), handle, {}); }

  void release_after(void* handle, std::span<const marker> points) noexcept override {
    free_on(device_.releases, handle, points);
  }

  marker mark() override {
    const current_device current(index());
    return mark_stream(stream_for_any_thread());
  }

  bool wait_for(const marker& point) override {
    const current_device current(index());
    return make_stream_wait(stream_, point);
  }

  u64 capture() override {
    const current_device current(index());
    return capture_of(stream_);
  }

  void keep_for_graph(const std::shared_ptr<owned_memory>& memory) override {
    const current_device current(index());
    keep_for_graph_of(stream_, memory);
  }

  void* take_scratch(int /*slot*/, i64 bytes) override { return allocate(bytes); }
  void return_scratch(void* handle) noexcept override { release(handle); }

  void trim_pool() override {
    const current_device current(index());
    const relaxed_capture relaxed;
    if (device_.pool != nullptr) check(cudaMemPoolTrimTo(device_.pool, 0), "trim the memory pool");
  }

  // The pool gives back only memory whose release the host has seen end.
  void finish_releases() override {
    const current_device current(index());
    if (capture_of(stream_) != 0) return;
    const relaxed_capture relaxed;
    for (cudaStream_t stream : {stream_, device_.releases})
      check(cudaStreamSynchronize(stream), "wait for memory to be freed");
  }

  void write(const region& destination, const void* source, i64 bytes) override {
    transfer(address_of(destination), source, bytes);
  }
  void read(const region& source, void* destination, i64 bytes) override {
    transfer(destination, address_of(source), bytes);
  }

  void finish() override {
    const current_device current(index());
    check(cudaStreamSynchronize(stream_), "finish the stream's work");
  }

  u32 load(const kernel_variant& variant) override {
    if (variant.functor == nullptr) return loaded(variant).max_threads;
    const current_device current(index());
    const relaxed_capture relaxed;
    const int status = variant.functor->load(variant.values[0] != 0, variant.values[1] != 0);
    check(static_cast<cudaError_t>(status), "load the functor's kernel");
    return cuda_functor::max_threads;
  }

  void enqueue(const launch& work) override {
    last_thread_.store(std::this_thread::get_id(), std::memory_order_relaxed);
    std::array<void*, max_buffers> pointers{};
    std::ranges::transform(work.buffers, pointers.begin(), address_of);
    if (work.variant.functor != nullptr) return enqueue_functor(work, pointers.data());
    std::array<void*, 2> arguments{const_cast<std::byte*>(work.arguments.data()), pointers.data()};
    const loaded_kernel& kernel = loaded(work.variant);
    const current_device current(index());
    if (work.variant.source->is_library_call)
      return as_library_call(kernel.function).enqueue(work.arguments.data(), pointers.data(), stream_);
    cudaLaunchAttribute overlap{};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t configuration{dim3(static_cast<unsigned>(work.grid.blocks)),
                                           dim3(work.grid.threads),
                                           work.grid.shared_bytes,
                                           stream_,
                                           &overlap,
                                           work.follows_own_launch && kernel.waits_for_previous ? 1U : 0U};
    check(cudaLaunchKernelExC(&configuration, kernel.function, arguments.data()), "launch a kernel");
  }

  i64 library_scratch(const kernel_variant& variant, const void* arguments) override {
    const current_device current(index());
    return as_library_call(loaded(variant).function).scratch_bytes(arguments);
  }

 private:
  struct loaded_kernel {
    const void* function;
    u32 max_threads;
    bool waits_for_previous;  // compiled with the wait that lets it start early; see entry.cuh
  };

  int index() const { return device_.description.index(); }

  // One thread cannot name another's per-thread stream, but the legacy default stream waits for them all.
  cudaStream_t stream_for_any_thread() const {
    const bool foreign = stream_ == cudaStreamPerThread && last_thread_ != std::this_thread::get_id();
    return foreign ? cudaStreamLegacy : stream_;
  }

  void free_on(cudaStream_t stream, void* handle, std::span<const marker> points) const noexcept {
    destroy_on(index(), [&] {
      const relaxed_capture relaxed;
      for (const marker& point : points) make_stream_wait(stream, point);
      if (device_.pool != nullptr) return check(cudaFreeAsync(handle, stream), "free memory");
      check(cudaStreamSynchronize(stream), "wait for the last use of memory");
      check(cudaFree(handle), "free memory");
    });
  }

  // Stream 0 is spelled out, since it may mean the thread's own stream where the functor was compiled.
  void enqueue_functor(const launch& work, void* const* pointers) {
    const current_device current(index());
    const int status = work.variant.functor->launch(
        work.variant.values[0] != 0, work.variant.values[1] != 0,
        {static_cast<unsigned>(work.grid.blocks), work.grid.threads, work.grid.shared_bytes,
         stream_ == nullptr ? cudaStreamLegacy : stream_, work.arguments.data(), pointers});
    check(static_cast<cudaError_t>(status), "launch the functor's kernel");
  }

  void transfer(void* destination, const void* source, i64 bytes) {
    const current_device current(index());
    check(cudaMemcpyAsync(destination, source, static_cast<std::size_t>(bytes), cudaMemcpyDefault, stream_),
          "copy between host and device");
    finish();
  }

  const loaded_kernel& loaded(const kernel_variant& variant) {
    if (const auto known = kernels_.find(variant); known != kernels_.end()) return known->second;
    const void* function = find_instance(variant);
    const current_device current(index());
    const relaxed_capture relaxed;
    if (variant.source->is_library_call) {
      as_library_call(function).load();
      return kernels_[variant] = {function, device_.profile.max_threads, false};
    }
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, function), "load a kernel");
    check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(device_.profile.shared_bytes)),
          "grant a kernel its shared memory");
    return kernels_[variant] = {function, static_cast<u32>(attributes.maxThreadsPerBlock),
                                attributes.ptxVersion >= 90};
  }

  const cuda_device& device_;
  cudaStream_t stream_ = nullptr;
  bool owns_stream_ = false;
  std::atomic<std::thread::id> last_thread_ = std::this_thread::get_id();  // to enqueue
  std::map<kernel_variant, loaded_kernel> kernels_;
};

}  // namespace

std::unique_ptr<backend_queue> open_cuda_queue(const cuda_device& device) {
  return std::make_unique<cuda_queue>(device);
}

std::unique_ptr<backend_queue> open_cuda_queue(int index) { return open_cuda_queue(open_cuda_device(index)); }

queue borrow_cuda_stream(cudaStream_t stream, int device, bool per_thread_default) {
  return named("from_cuda", [&] {
    enter_driver();
    if (device == -1) check(cudaGetDevice(&device), "name the current device");
    if (stream == nullptr && per_thread_default) stream = cudaStreamPerThread;
    return queue_access::make(std::make_unique<cuda_queue>(open_cuda_device(device), stream));
  });
}

}  // namespace detail

any_view from_cuda(void* data, dtype type, const dims& shape, const dims& strides) {
  return detail::named("from_cuda", [&] {
    any_view borrowed({.backend = backend::cuda, .handle = data}, type, shape, strides, 0, false);
    detail::require(reinterpret_cast<std::uintptr_t>(data) % static_cast<unsigned>(size_of(type)) == 0,
                    "the address ", data, " is no multiple of the ", size_of(type), " bytes of ", type);
    return borrowed;
  });
}

cudaStream_t cuda_stream(const queue& q) {
  detail::require(q.device().backend() == backend::cuda, "cuda_stream: the queue is on ", q.device().id());
  return static_cast<detail::cuda_queue&>(*detail::queue_access::state(q).backend).stream();
}

void* cuda_pointer(const any_view& elements) {
  detail::require(elements.memory().backend == backend::cuda, "cuda_pointer: the view is of OpenCL memory");
  return detail::address_of(detail::region_of(elements));
}

}  // namespace lanesort
