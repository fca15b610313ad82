// The CUDA backend's contexts and pools, and GPUs that differ from the one that is present.

#if LANESORT_WITH_CUDA

#include <cuda_runtime_api.h>
#include <lanesort/cuda.hpp>

#include <list>
#include <thread>

#include "common/runtime/queue_state.hpp"
#include "cuda/context.hpp"
#include "cuda/device.hpp"
#include "tests/support/operations.hpp"
#include "tests/support/refusal.hpp"

namespace lanesort::test {
namespace {

u64 reserved_bytes(const target& on) {
  u64 bytes = 0;
  cudaMemPool_t pool = detail::open_cuda_device(on.q.device().index()).pool;
  REQUIRE(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &bytes) == cudaSuccess);
  return bytes;
}

}  // namespace

// CUDA's runtime gives a thread that has no context that of GPU 0, whichever GPU a call is for.
TEST_CASE("cuda: a thread that had no context has none afterwards") {
  on_devices_of(backend::cuda, [](const target& on) {
    std::thread([&] {
      REQUIRE_FALSE(detail::has_current_context());
      {
        const queue first(find_device(on.q.device().id())), second(on.q.device());
        for (const operation& each : all_operations()) sample_call(first, each, 1500).result(1);
        const auto keys = upload(first, std::vector{3, 1, 2});
        sort(second, keys, keys);
        CHECK(download(first, keys) == std::vector{1, 2, 3});
        first.trim_pool();
      }
      CHECK_FALSE(detail::has_current_context());
    }).join();
  });
}

TEST_CASE("cuda: trim_pool gives back memory whose last use the host has not waited for") {
  on_devices_of(backend::cuda, [](const target& on) {
    const queue other(on.q.device());
    for (const queue* user : {&on.q, &other}) {
      on.q.finish();
      on.q.trim_pool();
      const u64 before = reserved_bytes(on);
      {
        const array<float> numbers(on.q, {1 << 26});
        copy(*user, upload(on.q, std::vector{1.0F}).broadcast_to(numbers.shape()), numbers);
        sort(*user, numbers, numbers);
        CHECK(reserved_bytes(on) >= before + (1U << 27));
      }
      on.q.trim_pool();
      CHECK(reserved_bytes(on) < before + (1U << 27));
    }
  });
}

TEST_CASE("cuda: a GPU without memory pools runs every call, and captures with the caller's scratch") {
  on_devices_of(backend::cuda, [](const target& on) {
    // It is never destroyed, as the driver lets go of a graph's arrays at a time of its own.
    static std::list<detail::cuda_device>& made = *new std::list<detail::cuda_device>;
    detail::cuda_device& bare = made.emplace_back(detail::open_cuda_device(on.q.device().index()));
    bare.pool = nullptr;
    const queue q = detail::queue_access::make(detail::open_cuda_queue(bare));
    const queue other = detail::queue_access::make(detail::open_cuda_queue(bare));
    detail::queue_access::state(other).profile = on.profile;
    for (const operation& each : all_operations()) {
      INFO(each.name);
      const sample_call call(q, each, 30000);
      call.fill(1);
      call(other);
      call.check_holds(sample_call(on.q, each, 30000).result(1));
    }

    std::vector<int> host(100000);
    for (int next = 0; int& key : host) key = --next;
    const auto keys = upload(q, host);
    const auto call = [&](const queue& used) { sort(used, keys, keys); };
    const array<std::byte> scratch(q, {prepare(q, call)});
    REQUIRE(cudaStreamBeginCapture(cuda_stream(q), cudaStreamCaptureModeGlobal) == cudaSuccess);
    check_refusal(errc::unsupported, {"sort: ", "no memory pools", "set_scratch"}, [&] { call(q); });
    q.set_scratch(scratch);
    CHECK_NOTHROW(call(q));
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    REQUIRE(cudaStreamEndCapture(cuda_stream(q), &graph) == cudaSuccess);
    REQUIRE(cudaGraphInstantiateWithFlags(&replay, graph, 0) == cudaSuccess);
    REQUIRE(cudaGraphLaunch(replay, cuda_stream(q)) == cudaSuccess);
    CHECK(download(q, keys) == std::vector(host.rbegin(), host.rend()));
    cudaGraphExecDestroy(replay);
    cudaGraphDestroy(graph);
  });
}

TEST_CASE("cuda: a GPU that is older than the build's kernels is not listed") {
  std::array<cudaDeviceProp, 3> present{};
  const int oldest = detail::oldest_architecture();
  for (std::size_t index = 0; const int architecture : {oldest - 1, oldest, 200}) {
    present.at(index).major = architecture / 10;
    present.at(index++).minor = architecture % 10;
  }
  const std::vector<device> listed = detail::usable_cuda_devices(present);
  REQUIRE(listed.size() == 2);
  CHECK(listed[0].id() == "cuda:1");
  CHECK(listed[1].id() == "cuda:2");
}

}  // namespace lanesort::test

#endif
