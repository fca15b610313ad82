// What every operation promises about its scratch, and about running out of memory.

#include "common/failure.hpp"
#include "common/runtime/queue_state.hpp"
#include "tests/support/forwarding_queue.hpp"
#include "tests/support/guarded.hpp"
#include "tests/support/operations.hpp"
#include "tests/support/refusal.hpp"

namespace lanesort::test {
namespace {

using namespace detail;

// Passes everything on to a real queue, but for one allocation or kernel load, which fails.
class failing_queue final : public forwarding_queue {
 public:
  using forwarding_queue::forwarding_queue;

  int steps_before_failure = -1;
  int scratch_held = 0;

  u32 load(const kernel_variant& variant) override {
    step();
    return forwarding_queue::load(variant);
  }

  void* take_scratch(int slot, i64 bytes) override {
    step();
    ++scratch_held;
    return forwarding_queue::take_scratch(slot, bytes);
  }

  void return_scratch(void* handle) noexcept override {
    --scratch_held;
    forwarding_queue::return_scratch(handle);
  }

 private:
  void step() {
    if (steps_before_failure-- == 0) fail(errc::out_of_memory, "injected");
  }
};

// Dirty, and at an odd address.
guarded_view make_scratch(const queue& q, std::size_t bytes) { return {q, dtype::bytes1, {bytes}, {{1}, 3}}; }

}  // namespace

TEST_CASE("scratch: prepare launches nothing, and what it returns is enough and is needed") {
  on_each_path([](const target& on, const sample_call& call) {
    const std::vector<host_array> wanted = call.result(1);
    call.fill(1);
    const std::vector<host_array> before = call.read();
    const queue q = with_profile(on, on.profile).q;
    const std::size_t bytes = prepare(q, call);
    const guarded_view scratch = make_scratch(on.q, bytes);
    if (bytes != 0) {
      q.set_scratch(view<std::byte>(scratch.view().slice(0, 0, -1)));
      check_refusal(errc::out_of_memory, {"", "set_scratch", std::to_string(bytes).c_str()},
                    [&] { call(q); });
    }
    q.finish();
    call.check_holds(before);

    q.limit_pool(0);
    q.set_scratch(view<std::byte>(scratch.view()));
    call(q);
    q.finish();
    call.check_holds(wanted);
    scratch.read();
  });
}

TEST_CASE("scratch: a failure at each allocation or kernel load in turn changes nothing") {
  on_each_path([](const target& on, const sample_call& call) {
    const std::vector<host_array> wanted = call.result(1);
    call.fill(1);
    const std::vector<host_array> before = call.read();
    auto owned = std::make_unique<failing_queue>(on.q);
    failing_queue& failing = *owned;
    const queue q = queue_access::make(std::move(owned));
    queue_access::state(q).profile = on.profile;
    for (int steps = 0;; ++steps) {
      failing.steps_before_failure = steps;
      try {
        call(q);
        break;
      } catch (const error& failure) {
        REQUIRE(failure.code() == errc::out_of_memory);
        CHECK(failing.scratch_held == 0);
      }
      call.check_holds(before);
    }
    CHECK(failing.scratch_held == 0);
    call.check_holds(wanted);
  });
}

TEST_CASE("scratch: the pool can be capped and trimmed, and an empty view returns to it") {
  on_miniature_rows([](const target& on) {
    const host_array keys = make_data(dtype::float32, {3000}, distribution::uniform, 1);
    const guarded_view x(on.q, keys, dense_placement(keys.shape()));
    const auto call = [&](const queue& q) { sort(q, x.view(), x.view()); };
    const std::size_t bytes = prepare(on.q, call);
    const array<std::byte> too_little(on.q, {8});
    on.q.set_scratch(too_little);
    on.q.set_scratch({});
    on.q.limit_pool(bytes - 1);
    check_refusal(errc::out_of_memory, {"sort: ", "limit_pool"}, [&] { call(on.q); });
    x.check_untouched("keys");
    on.q.limit_pool(bytes);
    call(on.q);
    on.q.trim_pool();
    const host_array sorted = x.read();
    CHECK(sorted.value(0) < -990);
    CHECK(sorted.value(2999) > 990);
  });
}

TEST_CASE("scratch: prepare returns the most that any one call needs") {
  on_miniature_rows([](const target& on) {
    const array<float> x(on.q, {3000});
    const auto sort_first = [&](const queue& q, i64 count) {
      sort(q, x.slice(0, 0, count), x.slice(0, 0, count));
    };
    const std::size_t most = prepare(on.q, [&](queue& dry) { sort_first(dry, 3000); });
    CHECK(prepare(on.q, [](queue& /*dry*/) {}) == 0);
    CHECK(prepare(on.q, [&](queue& dry) {
            for (const i64 count : {5, 3000, 1000}) sort_first(dry, count);
          }) == most);
    check_refusal({"download: ", "prepare"}, [&] { prepare(on.q, [&](queue& dry) { download(dry, x); }); });
  });
}

TEST_CASE("scratch: refuses memory that is strided or holds an operand") {
  on_miniature_rows([](const target& on) {
    const array<std::byte> memory(on.q, {4096});
    check_refusal({"set_scratch: ", "dense"}, [&] { on.q.set_scratch(memory.slice(0, 0, 4096, 2)); });
    on.q.set_scratch(memory);
    const any_view keys(memory.memory(), dtype::uint8, {16}, {1}, 100, false);
    check_refusal({"sort: ", "overlaps the scratch"}, [&] { sort(on.q, keys, keys); });
  });
}

// Asking CUDA for as much would starve the tests that run beside this one.
TEST_CASE("scratch: a call that needs more than the largest buffer changes nothing, and the queue lives on") {
  on_devices_of(backend::opencl, [](const target& on) {
    // No kernel gets to see these keys, so their number can be made up.
    const guarded_view real(on.q, dtype::float32, {4}, dense_placement({4}));
    detail::memory endless = real.view().memory();
    endless.bytes = detail::memory::unknown_size;
    const i64 count = on.profile.max_allocation / 4 + 1;
    const any_view keys(endless, dtype::float32, {count}, {1}, 0, false);
    check_refusal(errc::out_of_memory, {"sort: ", "largest buffer"}, [&] { sort(on.q, keys, keys); });
    real.check_untouched("keys");
    const auto few = upload(on.q, std::vector{2, 1});
    sort(on.q, few, few);
    CHECK(download(on.q, few) == std::vector{1, 2});
  });
}

TEST_CASE("scratch: an array larger than the device is refused, and the queue lives on") {
  on_each_device([](const target& on) {
    check_refusal(errc::out_of_memory, {"array: ", "bytes"}, [&] { array<double>(on.q, {i64{1} << 44}); });
    CHECK(download(on.q, upload(on.q, std::vector{1, 2}).flip(0)) == std::vector{2, 1});
  });
}

}  // namespace lanesort::test
