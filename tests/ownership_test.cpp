// Memory that lanesort owns looks after itself: its lifetime, and its order between queues.

#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "common/runtime/owned_memory.hpp"
#include "common/runtime/queue_state.hpp"
#include "tests/support/data.hpp"
#include "tests/support/forwarding_queue.hpp"
#include "tests/support/gate.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {
namespace {

constexpr i64 count = 5000;

// Behaves as a CUDA stream does around a capture: a marker that is made in a graph orders nothing outside it.
class capturing_queue final : public detail::forwarding_queue {
 public:
  using forwarding_queue::forwarding_queue;

  u64 graph = 0;
  detail::marker in_graph;

  u64 capture() override { return graph; }
  detail::marker mark() override { return graph != 0 ? in_graph : forwarding_queue::mark(); }
  bool wait_for(const detail::marker& point) override {
    return point != in_graph && forwarding_queue::wait_for(point);
  }
};

host_array some_keys(u64 seed = 1) { return make_data(dtype::int32, {count}, distribution::uniform, seed); }
host_array sorted(const host_array& keys) { return take_along(keys, reference_order(keys, {}), -1); }

// Two queues of one device whose kernels are loaded, since loading one may wait for a gate.
void on_two_queues(const std::function<void(const queue& a, const queue& b)>& body) {
  on_miniature_rows([&](const target& on) {
    const queue other = with_profile(on, on.profile).q;
    for (const queue& q : {on.q, other}) {
      const array<int> x(q, {count}), y(q, {count});
      prepare(q, [&](queue& dry) {
        sort(dry, x, x);
        sort(dry, x, y);
        copy(dry, x, y);
      });
    }
    body(on.q, other);
  });
}

// Opens the gate once the work that must wait for it has had time to overtake.
bool open_late(gate& closed) {
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  return closed.open();
}

}  // namespace

TEST_CASE("ownership: a view keeps its array's memory, and so does a queue its scratch") {
  on_miniature_rows([](const target& on) {
    const host_array keys = some_keys();
    std::weak_ptr<detail::owned_memory> of_view, of_scratch;
    {
      const queue q = with_profile(on, on.profile).q;
      const any_view v = to_device(q, keys).elements.reshape({1, count});
      {
        const array<std::byte> scratch(q, {prepare(q, [&](queue& dry) { sort(dry, v, v); })});
        q.set_scratch(scratch);
        of_scratch = scratch.memory().owner;
      }
      of_view = v.memory().owner;
      const device_array other = to_device(q, some_keys(2));  // would take the memory, were it free
      sort(q, v, v);
      check_same("keys", to_host(q, v.reshape({count})), sorted(keys));
      check_same("another array", to_host(q, other.elements), some_keys(2));
      CHECK(!of_scratch.expired());
    }
    CHECK(of_view.expired());
    CHECK(of_scratch.expired());
  });
}

TEST_CASE("ownership: a read waits on the device for another queue's write") {
  on_two_queues([](const queue& a, const queue& b) {
    const device_array x = to_device(a, some_keys()), y = to_device(b, some_keys(2));
    gate closed(a);
    sort(a, x.elements, x.elements);
    copy(b, x.elements, y.elements);
    CHECK(open_late(closed));
    check_same("the copy", to_host(b, y.elements), sorted(some_keys()));
  });
}

TEST_CASE("ownership: a download and an upload wait for another queue") {
  on_two_queues([](const queue& a, const queue& b) {
    const device_array x = to_device(a, some_keys()), y = make_array(a, dtype::int32, {count});
    gate first(a);
    sort(a, x.elements, x.elements);
    auto opened = std::async(std::launch::async, open_late, std::ref(first));
    check_same("the download", to_host(b, x.elements), sorted(some_keys()));
    CHECK(opened.get());

    gate second(a);
    copy(a, x.elements, y.elements);
    opened = std::async(std::launch::async, open_late, std::ref(second));
    upload(b, some_keys(2).data(), x.elements);
    CHECK(opened.get());
    check_same("what was read before the upload", to_host(a, y.elements), sorted(some_keys()));
  });
}

TEST_CASE("ownership: a write waits for another queue's read, and so does shared scratch") {
  on_two_queues([](const queue& a, const queue& b) {
    const device_array x = to_device(a, some_keys()), y = to_device(a, some_keys(2));
    gate closed(a);
    copy(a, x.elements, y.elements);
    sort(b, x.elements, x.elements);
    CHECK(open_late(closed));
    check_same("the copy", to_host(b, y.elements), some_keys());

    const array<std::byte> scratch(a, {prepare(a, [&](queue& dry) { sort(dry, x.elements, y.elements); })});
    const auto sort_often = [&](const queue& q, u64 seed) {
      q.set_scratch(scratch);
      const device_array keys = to_device(q, some_keys(seed)), out = make_array(q, dtype::int32, {count});
      for (int i = 0; i < 20; ++i) sort(q, keys.elements, out.elements);
      return to_host(q, out.elements);
    };
    auto beside = std::async(std::launch::async, sort_often, b, 3);
    check_same("one thread's keys", sort_often(a, 4), sorted(some_keys(4)));
    check_same("the other's keys", beside.get(), sorted(some_keys(3)));
  });
}

TEST_CASE("ownership: two reads do not wait for each other") {
  on_two_queues([](const queue& a, const queue& b) {
    const device_array x = to_device(a, some_keys());
    const device_array y = to_device(a, some_keys(2)), z = to_device(b, some_keys(2));
    gate closed(a);
    copy(a, x.elements, y.elements);
    copy(b, x.elements, z.elements);
    b.finish();
    CHECK(closed.open());
    check_same("the copy", to_host(b, z.elements), some_keys());
  });
}

TEST_CASE("ownership: an array is freed after its last use on any queue, and its own queue does not wait") {
  on_two_queues([](const queue& a, const queue& b) {
    const device_array out = make_array(b, dtype::int32, {count}), other = to_device(a, some_keys(2));
    std::optional x = to_device(a, some_keys());
    gate closed(b);
    sort(b, x->elements, out.elements);
    x.reset();
    const device_array next = make_array(a, dtype::int32, {count});
    copy(a, other.elements, next.elements);
    a.finish();
    CHECK(closed.open());
    check_same("keys", to_host(b, out.elements), sorted(some_keys()));
  });
}

TEST_CASE("ownership: the work of a queue that is gone is still waited for, and such queues do not pile up") {
  on_miniature_rows([](const target& on) {
    const device_array x = to_device(on.q, some_keys()), y = to_device(on.q, some_keys(2));
    copy(on.q, x.elements, y.elements);
    on.q.finish();
    std::optional<queue> brief = with_profile(on, on.profile).q;
    prepare(*brief, [&](queue& dry) { sort(dry, x.elements, x.elements); });
    gate closed(*brief);
    sort(*brief, x.elements, x.elements);
    const std::weak_ptr<detail::timeline> of_brief = detail::queue_access::state(*brief).order;
    auto opened =
        std::async(std::launch::async, open_late, std::ref(closed));  // A driver may wait in a release.
    brief.reset();
    copy(on.q, x.elements, y.elements);
    CHECK(opened.get());
    CHECK(of_brief.expired());
    check_same("the copy", to_host(on.q, y.elements), sorted(some_keys()));
  });
}

TEST_CASE("fork: every call in the child is refused and names spawn, and destructors return") {
  on_each_device([](const target& on) {
    std::optional<queue> q = queue(on.q.device());
    array<int> x = upload(*q, std::vector{2, 1});
    const pid_t child = fork();
    if (child == 0) {
      alarm(20);
      int refused = 0;
      for (const std::function<void()>& call : std::initializer_list<std::function<void()>>{
               [] { devices(); }, [&] { const queue opened(on.q.device()); }, [&] { sort(*q, x, x); },
               [&] { download(*q, x); }, [&] { const array<int> made(*q, {2}); }, [&] { q->finish(); }}) {
        try {
          call();
        } catch (const error& failure) {
          const bool says_why = std::string_view(failure.what()).find("spawn") != std::string_view::npos;
          refused += says_why && failure.code() == errc::unsupported ? 1 : 0;
        }
      }
      x = {};
      q.reset();
      _exit(refused);
    }
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    CHECK(WIFEXITED(status));
    CHECK(WEXITSTATUS(status) == 6);
    CHECK(download(*q, x) == std::vector{2, 1});
  });
}

TEST_CASE("ownership: a call that cannot wait for a capturing queue is refused, and changes nothing") {
  on_each_device([](const target& on) {
    const auto in_graph = std::make_shared<int>();
    const auto open = [&] {
      auto owned = std::make_unique<capturing_queue>(on.q);
      owned->in_graph = in_graph;
      u64* graph = &owned->graph;
      return std::pair(detail::queue_access::make(std::move(owned)), graph);
    };
    const auto writer = open(), reader = open();
    const array<int> x = upload(writer.first, std::vector{1, 2}),
                     out = upload(reader.first, std::vector{0, 0});
    const auto read = [&] { copy(reader.first, x, out); };
    add(writer.first, x, x, x);
    *writer.second = 1;
    check_refusal(errc::unsupported, {"copy: ", "capturing", "finish()"}, read);
    CHECK(download(reader.first, out) == std::vector{0, 0});

    // Two queues of one capture are ordered within its graph.
    *reader.second = 1;
    CHECK_NOTHROW(read());

    *writer.second = *reader.second = 0;
    add(writer.first, x, x, x);
    writer.first.finish();
    *writer.second = 2;
    read();
    *writer.second = 0;
    CHECK(download(reader.first, out) == std::vector{4, 8});
  });
}

}  // namespace lanesort::test
