// lanesort as a guest of a CUDA application.

#if LANESORT_WITH_CUDA

#include <cuda_runtime_api.h>
#include <lanesort/cuda.hpp>

#include "common/queue_state.hpp"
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
        gate closed;
        must(cudaLaunchHostFunc(
            cuda_stream(on.q), [](void* at) { static_cast<gate*>(at)->wait(); }, &closed));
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

    static_cast<void>(array<std::byte>(on.q, {1 << 28}));
    on.q.finish();
    const u64 reserved = pool_bytes(on, cudaMemPoolAttrReservedMemCurrent);
    on.q.trim_pool();
    CHECK(pool_bytes(on, cudaMemPoolAttrReservedMemCurrent) < reserved);

    cudaMemPool_t default_pool = nullptr;
    must(cudaDeviceGetDefaultMemPool(&default_pool, on.q.device().index()));
    u64 most_used = 0;
    must(cudaMemPoolGetAttribute(default_pool, cudaMemPoolAttrUsedMemHigh, &most_used));
    CHECK(most_used == 0);
  });
}

}  // namespace lanesort::test

#endif
