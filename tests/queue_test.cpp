// Devices, the lifetime of queues and arrays, and threads.

#include <future>

#include "common/queue_state.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/sort_case.hpp"

namespace lanesort::test {
namespace {

// Runs sorts that need scratch from eight threads at once, on the queues that `queue_of_thread` gives.
void check_threads(const std::function<queue()>& queue_of_thread) {
  const auto work = [&](u64 seed) {
    const queue q = queue_of_thread();
    std::vector<std::pair<host_array, host_array>> results;
    for (u64 round = 0; round < 6; ++round) {
      const host_array keys =
          make_data(dtype::float32, {2, 500 * round + 7}, distribution::special, seed + round);
      const device_array order = make_array(q, dtype::int64, keys.shape());
      argsort(q, to_device(q, keys).elements, order.elements);
      results.emplace_back(to_host(q, order.elements), reference_order(keys, {}));
    }
    return results;
  };
  std::vector<std::future<decltype(work(0))>> threads;
  for (u64 i = 0; i < 8; ++i) threads.push_back(std::async(std::launch::async, work, 100 * i));
  for (auto& thread : threads) {
    for (const auto& [got, wanted] : thread.get()) check_same("indices", got, wanted);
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

TEST_CASE("queue: eight threads with a queue each") {
  on_miniature_rows([](const target& on) { check_threads([&] { return with_profile(on, on.profile).q; }); });
}

TEST_CASE("queue: eight threads that share one") {
  on_miniature_rows([](const target& on) { check_threads([&] { return on.q; }); });
}

}  // namespace lanesort::test
