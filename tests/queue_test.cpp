// Devices, the lifetime of queues and arrays, and threads.

#include <future>
#include <list>

#include "common/runtime/queue_state.hpp"
#include "tests/support/gate.hpp"
#include "tests/support/operations.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/refusal.hpp"

namespace lanesort::test {
namespace {

// Eight threads run every operation at once, each on data of its own.
void check_threads(const std::function<queue()>& queue_of_thread) {
  const auto work = [&](u64 seed) {
    const queue q = queue_of_thread();
    std::vector<host_array> results;
    for (const operation& each : all_operations()) {
      for (host_array& held : sample_call(q, each, 1500).result(seed)) results.push_back(std::move(held));
    }
    return results;
  };
  std::vector<std::future<std::vector<host_array>>> threads;
  for (u64 seed = 0; seed < 8; ++seed) threads.push_back(std::async(std::launch::async, work, seed));
  for (const auto& thread : threads) thread.wait();
  for (u64 seed = 0; seed < threads.size(); ++seed) {
    const std::vector<host_array> together = threads[seed].get(), alone = work(seed);
    for (std::size_t i = 0; i < alone.size(); ++i) check_same("an operand", together[i], alone[i]);
  }
}

}  // namespace

TEST_CASE("device: each is found by its id, and an unknown id is refused with those present") {
  for (const device& listed : chosen_devices()) {
    CHECK(find_device(listed.id()).name() == listed.name());
    CHECK(queue(listed).device().id() == listed.id());
    check_refusal({"find_device: ", "\"cuda:x\"", listed.id().c_str()}, [] { find_device("cuda:x"); });
    check_refusal({"queue: ", "device 99"}, [&] { queue(device(listed.backend(), 99, "absent", true)); });
  }
  CHECK(queue().device().id() == default_device().id());
}

TEST_CASE("queue: refuses memory of the other backend") {
  on_each_device([](const target& on) {
    const array<int> own(on.q, {4});
    detail::memory foreign = own.memory();
    foreign.backend = foreign.backend == backend::cuda ? backend::opencl : backend::cuda;
    const any_view keys(foreign, dtype::int32, {4}, {1}, 0, false);
    const std::string id = on.q.device().id();
    check_refusal({"sort: ", "keys is", id.c_str()}, [&] { sort(on.q, keys, own); });
    check_refusal({"download: ", "source is", id.c_str()}, [&] { to_host(on.q, keys); });
  });
}

TEST_CASE("array: keeps its queue alive until it goes, and moves without a copy") {
  on_each_device([](const target& on) {
    std::weak_ptr<detail::queue_state> state;
    array<int> kept;
    {
      const queue q(on.q.device());
      state = detail::queue_access::shared_state(q);
      array<int> made = upload(q, std::vector{1, 2, 3});
      const void* handle = made.memory().handle;
      kept = std::move(made);
      CHECK(kept.memory().handle == handle);
    }
    CHECK(download(on.q, kept) == std::vector{1, 2, 3});
    CHECK(!state.expired());
    kept = {};
    CHECK(state.expired());
  });
}

TEST_CASE("array: may go out of scope while a call that reads it is pending") {
  on_miniature_rows([](const target& on) {
    const host_array keys = make_data(dtype::float32, {5000}, distribution::uniform, 1);
    const array<float> zero = upload(on.q, std::vector{0.0F});
    const device_array order = make_array(on.q, dtype::int64, keys.shape());
    argsort(on.q, to_device(on.q, keys).elements, order.elements);
    copy(on.q, zero, array<float>(on.q, keys.shape()));  // likely into the memory just freed
    check_same("indices", to_host(on.q, order.elements), reference_order(keys, {}));
  });
}

TEST_CASE("array: refuses a shape that is negative or overflows") {
  on_each_device([](const target& on) {
    check_refusal({"array: ", "[2, -1]"}, [&] { array<int>(on.q, {2, -1}); });
    check_refusal({"array: ", "overflows"}, [&] { array<int>(on.q, {i64{1} << 40, i64{1} << 40}); });
  });
}

TEST_CASE("array: max_array_bytes is the limit that OpenCL sets") {
  on_devices_of(backend::opencl, [](const target& on) {
    const std::size_t most = on.q.max_array_bytes();
    check_refusal(errc::out_of_memory, {"array: ", ("largest buffer, of " + std::to_string(most)).c_str()},
                  [&] { array<std::byte>(on.q, {most + 1}); });
  });
}

TEST_CASE("queue: eight threads with a queue each") {
  on_miniature_rows([](const target& on) { check_threads([&] { return with_profile(on, on.profile).q; }); });
}

// Each launch has more blocks than any before it, which makes PoCL load the kernel anew.
TEST_CASE("queue: sixteen queues run one kernel at once, on grids that keep growing") {
  on_each_device([](const target& on) {
    constexpr i64 queue_count = 16, rounds = 8, step = 2048;
    const std::vector<float> ones(queue_count * rounds * step, 1);
    std::vector<std::tuple<queue, array<float>, array<float>>> queues;
    for (i64 i = 0; i < queue_count; ++i) {
      const queue q(on.q.device());
      queues.emplace_back(q, upload(q, ones), upload(q, ones));
    }
    i64 count = 0;
    std::list<gate> gates;
    for (i64 round = 0; round < rounds; ++round) {
      for (const auto& [q, sums, addends] : queues) {
        count += step;
        add(q, sums.slice(0, 0, count), addends.slice(0, 0, count), sums.slice(0, 0, count));
        if (round == 0) gates.emplace_back(q);
      }
    }
    for (gate& each : gates) each.open();
    for (const auto& [q, sums, addends] : queues) CHECK(download(q, sums).front() == 1 + rounds);
  });
}

TEST_CASE("queue: eight threads that share one") {
  on_miniature_rows([](const target& on) { check_threads([&] { return on.q; }); });
}

}  // namespace lanesort::test
