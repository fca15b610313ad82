// What a small warm sort costs the host beyond the driver's one launch, and how often it calls `new`.

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <new>

#include "benchmarks/trial.hpp"

namespace {
thread_local std::size_t allocations = 0;
}

// The other forms of these operators call them.
void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* memory = std::malloc(std::max<std::size_t>(bytes, 1))) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace lanesort::bench {
namespace {

// The host's microseconds for one call, in a burst too short to fill the driver's queue.
double enqueue_time(const queue& q, const std::function<void()>& call) {
  constexpr int burst = 50;
  q.finish();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < burst; ++i) call();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / burst;
}

void run_host_cost(trial& t) {
  const any_view keys = t.input();
  const any_view sorted = t.output(t.task.shape, t.task.type);
  const auto call = [&] { sort(t.q, keys, sorted, {.axis = t.task.axis}); };
  const auto bare_launch = [&] { t.on.launch("touch", 0, {}, {}); };

  std::array<double, 21> calls{}, launches{};
  for (std::size_t run = 0; run < calls.size(); ++run) {
    calls[run] = enqueue_time(t.q, call);
    launches[run] = enqueue_time(t.q, bare_launch);
  }
  std::ranges::sort(calls);
  std::ranges::sort(launches);
  const double launch = launches[launches.size() / 2];
  const std::size_t before = allocations;
  call();
  const std::size_t allocated = allocations - before;

  t.result = {.microseconds = calls[calls.size() / 2],
              .peers = {{"launch", launch}, {"budget", launch + 2}},
              .note = std::to_string(allocated) + " allocations"};
}

const family host_cost([](catalogue& all) {
  const std::vector<target> within_budget{{"budget", 1}};
  all.operations["host_cost"] = run_host_cost;
  all.cases.push_back({"host/sort/4x32",
                       {"host_cost", {4, 32}},
                       {.cuda = within_budget, .opencl_gpu = within_budget, .cpu = within_budget}});
});

}  // namespace
}  // namespace lanesort::bench
