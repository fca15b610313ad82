// lanesort as a guest of a CUDA application.

#if LANESORT_WITH_CUDA

#include <cuda_runtime_api.h>
#include <lanesort/cuda.hpp>

#include <thread>

#include "common/runtime/owned_memory.hpp"
#include "common/runtime/queue_state.hpp"
#include "cuda/device.hpp"
#include "tests/support/gate.hpp"
#include "tests/support/operations.hpp"
#include "tests/support/refusal.hpp"

namespace lanesort::test {
namespace {

void must(cudaError_t status) { REQUIRE(status == cudaSuccess); }

// The queue is made during the capture, so the captured call is the first that it sees.
void check_graph(const target& on, const sample_call& call, const view<std::byte>& scratch) {
  cudaStream_t stream = cuda_stream(on.q);
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK_NOTHROW([&] {
    const queue q = from_cuda(stream, on.q.device().index());
    detail::queue_access::state(q).profile = on.profile;
    q.set_scratch(scratch);
    call(q);
  }());
  cudaGraph_t graph = nullptr;
  must(cudaStreamEndCapture(stream, &graph));
  cudaGraphExec_t replay = nullptr;
  must(cudaGraphInstantiateWithFlags(&replay, graph, 0));
  for (const u64 seed : {1U, 2U}) {
    const std::vector<host_array> wanted = call.result(seed);
    call.fill(seed);
    must(cudaGraphLaunch(replay, stream));
    call.check_holds(wanted);
  }
  if (!scratch.empty()) {
    cudaGraph_t clone = nullptr;
    must(cudaGraphClone(&clone, graph));
    must(cudaGraphDestroy(clone));
  }
  must(cudaGraphExecDestroy(replay));
  must(cudaGraphDestroy(graph));
}

cudaGraphExec_t captured(cudaStream_t stream, const std::function<void()>& calls) {
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK_NOTHROW(calls());
  cudaGraph_t graph = nullptr;
  must(cudaStreamEndCapture(stream, &graph));
  cudaGraphExec_t replay = nullptr;
  must(cudaGraphInstantiateWithFlags(&replay, graph, 0));
  must(cudaGraphDestroy(graph));
  return replay;
}

u64 pool_bytes(const target& on, cudaMemPoolAttr which) {
  u64 bytes = 0;
  must(cudaMemPoolGetAttribute(detail::open_cuda_device(on.q.device().index()).pool, which, &bytes));
  return bytes;
}

}  // namespace

TEST_CASE("cuda: every path is captured on its first call and replays on new data") {
  on_each_path([](const target& on, const sample_call& call) { check_graph(on, call, {}); }, backend::cuda);
}

TEST_CASE("cuda: with the caller's scratch a graph can be cloned too") {
  on_each_path(
      [](const target& on, const sample_call& call) {
        check_graph(on, call, array<std::byte>(on.q, {prepare(on.q, call)}));
      },
      backend::cuda);
}

TEST_CASE("cuda: no prepared call waits for the stream, nor does making or freeing an array") {
  on_each_path(
      [](const target& on, const sample_call& call) {
        call.fill(1);
        on.q.trim_pool();
        prepare(on.q, call);
        gate closed(on.q);
        call(on.q);
        static_cast<void>(array<int>(on.q, {1000}));
        CHECK(closed.open());
        on.q.finish();
      },
      backend::cuda);
}

TEST_CASE("cuda: borrows the application's memory and its default streams") {
  on_devices_of(backend::cuda, [](const target& on) {
    must(cudaSetDevice(on.q.device().index()));
    void* memory = nullptr;
    must(cudaMalloc(&memory, 4 * sizeof(int)));
    auto* numbers = static_cast<int*>(memory);
    for (cudaStream_t stream : {cudaStream_t{}, cudaStreamPerThread}) {
      std::vector host{3, 1, 4, 2};
      const queue q = from_cuda(stream);
      const view<int> backwards = from_cuda(numbers + 3, {4}, {-1});
      must(cudaMemcpyAsync(numbers, host.data(), 4 * sizeof(int), cudaMemcpyDefault, stream));
      sort(q, backwards, backwards);
      must(cudaMemcpyAsync(host.data(), numbers, 4 * sizeof(int), cudaMemcpyDefault, stream));
      must(cudaStreamSynchronize(stream));
      CHECK(host == std::vector{4, 3, 2, 1});
      CHECK(cuda_stream(q) == stream);
      CHECK(cuda_pointer(backwards.flip(0)) == numbers);
    }
    must(cudaFree(memory));
  });
}

TEST_CASE("cuda: a queue's own stream is ordered with the default stream") {
  on_devices_of(backend::cuda, [](const target& on) {
    must(cudaSetDevice(on.q.device().index()));
    const auto keys = upload(on.q, std::vector{0, 0, 0}), later = upload(on.q, std::vector{3, 1, 2});
    sort(on.q, keys, keys);
    on.q.finish();
    gate closed(from_cuda(cudaStreamLegacy));
    must(cudaMemcpyAsync(cuda_pointer(keys), cuda_pointer(later), 3 * sizeof(int), cudaMemcpyDefault,
                         cudaStreamLegacy));
    sort(on.q, keys, keys);
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    CHECK(closed.open());
    CHECK(download(on.q, keys) == std::vector{1, 2, 3});
  });
}

TEST_CASE("cuda: refuses pageable memory that the device cannot reach, and takes pinned and managed memory") {
  on_devices_of(backend::cuda, [](const target& on) {
    const auto check_sorts = [&](int* numbers) {
      std::copy_n(std::array{3, 1, 2}.begin(), 3, numbers);
      sort(on.q, from_cuda(numbers, {3}), from_cuda(numbers, {3}));
      on.q.finish();
      CHECK(std::vector(numbers, numbers + 3) == std::vector{1, 2, 3});
    };
    std::vector<int> pageable(3);
    if (detail::open_cuda_device(on.q.device().index()).reaches_pageable_memory) {
      check_sorts(pageable.data());
    } else {
      check_refusal({"sort: ", "keys", "cannot reach"}, [&] { check_sorts(pageable.data()); });
      must(cudaGraphExecDestroy(captured(cuda_stream(on.q), [&] {
        const view<int> keys = from_cuda(pageable.data(), {3});
        check_refusal({"sort: ", "keys", "cannot reach"}, [&] { sort(on.q, keys, keys); });
      })));
    }
    void* memory = nullptr;
    must(cudaMallocHost(&memory, 3 * sizeof(int)));
    check_sorts(static_cast<int*>(memory));
    must(cudaFreeHost(memory));
    must(cudaMallocManaged(&memory, 3 * sizeof(int)));
    check_sorts(static_cast<int*>(memory));
    must(cudaFree(memory));
  });
}

TEST_CASE("cuda: a graph keeps the arrays that it uses, and may allocate its own") {
  on_devices_of(backend::cuda, [](const target& on) {
    cudaStream_t stream = cuda_stream(on.q);
    const array<int> out(on.q, {3});
    array<int> keys = upload(on.q, std::vector{3, 1, 2}), unused(on.q, {3});
    const std::weak_ptr<detail::owned_memory> of_keys = keys.memory().owner;
    cudaGraphExec_t replay = captured(stream, [&] {
      const array<int> inner(on.q, {3});
      void* borrowed = nullptr;
      must(cudaMallocFromPoolAsync(&borrowed, 3 * sizeof(int),
                                   detail::open_cuda_device(on.q.device().index()).pool, stream));
      sort(on.q, keys, inner);
      copy(on.q, inner, from_cuda(static_cast<int*>(borrowed), {3}));
      copy(on.q, from_cuda(static_cast<int*>(borrowed), {3}), out);
      must(cudaFreeAsync(borrowed, stream));
      keys = {};
      unused = {};
    });
    on.q.finish();
    const auto other = upload(on.q, std::vector{7, 8, 9});
    must(cudaGraphLaunch(replay, stream));
    CHECK(download(on.q, out) == std::vector{1, 2, 3});
    must(cudaGraphExecDestroy(replay));
    // The driver lets go of a graph's objects on a thread of its own.
    for (int tries = 0; tries < 500 && !of_keys.expired(); ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      on.q.finish();
    }
    CHECK(of_keys.expired());
  });
}

TEST_CASE("cuda: a capture may use what another queue has just written") {
  on_devices_of(backend::cuda, [](const target& on) {
    const queue other(on.q.device());
    const auto keys = upload(other, std::vector{3, 1, 2});
    const array<int> out(other, {3});
    sort(other, keys, keys);
    cudaGraphExec_t replay = captured(cuda_stream(on.q), [&] { copy(on.q, keys, out); });
    must(cudaGraphLaunch(replay, cuda_stream(on.q)));
    CHECK(download(other, out) == std::vector{1, 2, 3});
    must(cudaGraphExecDestroy(replay));
  });
}

TEST_CASE("cuda: a borrowed stream may be destroyed before the memory that it used") {
  on_devices_of(backend::cuda, [](const target& on) {
    must(cudaSetDevice(on.q.device().index()));
    const auto keys = upload(on.q, std::vector{3, 1, 2});
    view<int> made_there;
    cudaStream_t stream = nullptr;
    must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    {
      const queue q = from_cuda(stream);
      made_there = array<int>(q, {3});
      sort(q, keys, made_there);
    }
    must(cudaStreamDestroy(stream));
    CHECK(download(on.q, made_there) == std::vector{1, 2, 3});
    made_there = {};
    must(cudaDeviceSynchronize());
  });
}

// This can fail only on a machine with several GPUs.
TEST_CASE("cuda: the application's current device is left as it was") {
  on_devices_of(backend::cuda, [](const target& on) {
    int count = 0;
    must(cudaGetDeviceCount(&count));
    const int other = (on.q.device().index() + 1) % count;
    must(cudaSetDevice(other));
    for (const operation& each : all_operations()) sample_call(queue(on.q.device()), each, 1500).result(1);
    int current = -1;
    must(cudaGetDevice(&current));
    CHECK(current == other);
  });
}

TEST_CASE("cuda: refuses null and misaligned memory, but not an empty view of null") {
  std::array<int, 2> aligned{};
  void* odd = reinterpret_cast<char*>(aligned.data()) + 2;
  check_refusal({"from_cuda: ", "null"}, [] { from_cuda(static_cast<int*>(nullptr), {3}); });
  check_refusal({"from_cuda: ", "multiple", "int32"}, [&] { from_cuda(odd, dtype::int32, {1}, {1}); });
  on_devices_of(backend::cuda, [](const target& on) {
    const view<float> nothing = from_cuda(static_cast<float*>(nullptr), {3, 0});
    CHECK_NOTHROW(sort(on.q, nothing, nothing));
    check_refusal({"from_cuda: ", "device 99"}, [] { from_cuda(cudaStream_t{}, 99); });
  });
}

TEST_CASE("cuda: a thousand queues leave nothing in the pool, and the default pool alone") {
  on_devices_of(backend::cuda, [](const target& on) {
    const array<float> x(on.q, {100000});
    on.q.finish();
    const u64 used = pool_bytes(on, cudaMemPoolAttrUsedMemCurrent);
    for (int i = 0; i < 1000; ++i) {
      const queue q(on.q.device());
      const array<float> out(q, x.shape());
      if (i % 50 == 0) sort(q, x, out);
    }
    must(cudaDeviceSynchronize());
    CHECK(pool_bytes(on, cudaMemPoolAttrUsedMemCurrent) == used);

    cudaMemPool_t default_pool = nullptr;
    must(cudaDeviceGetDefaultMemPool(&default_pool, on.q.device().index()));
    u64 most_used = 0;
    must(cudaMemPoolGetAttribute(default_pool, cudaMemPoolAttrUsedMemHigh, &most_used));
    CHECK(most_used == 0);
  });
}

}  // namespace lanesort::test

#endif
