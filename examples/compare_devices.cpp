// Runs the same calls on the same data on every device, checks that the results agree, and prints the times.

#include <lanesort/lanesort.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <random>
#include <vector>

namespace ls = lanesort;

namespace {

constexpr int rows = 256;
constexpr int columns = 4096;
constexpr int k = 50;

struct job {
  const char* name;
  int result_columns;
  std::function<void(const ls::queue&, ls::view<const float>, ls::view<float>)> on_device;
  std::function<std::vector<float>(std::vector<float>)> on_host;
};

std::vector<float> sort_all(std::vector<float> x) {
  std::sort(x.begin(), x.end());
  return x;
}

std::vector<float> sort_rows(std::vector<float> x) {
  for (auto row = x.begin(); row != x.end(); row += columns) std::sort(row, row + columns);
  return x;
}

std::vector<float> best_of_rows(std::vector<float> x) {
  std::vector<float> best;
  for (auto row = x.begin(); row != x.end(); row += columns) {
    std::partial_sort(row, row + k, row + columns, std::greater());
    best.insert(best.end(), row, row + k);
  }
  return best;
}

std::vector<float> times_first_row(std::vector<float> x) {
  for (std::size_t i = x.size(); i-- > 0;) x[i] *= x[i % columns];
  return x;
}

template <class Call>
double milliseconds(const Call& call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

bool compare(const job& work, const std::vector<float>& data, const std::vector<ls::queue>& queues) {
  std::vector<float> wanted;
  std::printf("%s\n  %-9s %9.3f ms\n", work.name, "host", milliseconds([&] { wanted = work.on_host(data); }));
  bool all_agree = true;
  for (const ls::queue& q : queues) {
    const ls::array<float> x = ls::upload(q, data, {rows, columns});
    const ls::array<float> result(q, {rows, work.result_columns});
    const auto run = [&] {
      work.on_device(q, x, result);
      q.finish();
    };
    run();  // The first call loads the kernels.
    const double time = milliseconds(run);
    const bool agrees = ls::download(q, result) == wanted;
    std::printf("  %-9s %9.3f ms  %s\n", q.device().id().c_str(), time, agrees ? "agrees" : "DIFFERS");
    all_agree = all_agree && agrees;
  }
  return all_agree;
}

}  // namespace

int main() try {
  std::vector<ls::queue> queues;
  for (const ls::device& device : ls::devices()) {
    std::printf("%-11s %s\n", device.id().c_str(), device.name().c_str());
    queues.emplace_back(device);
  }
  if (queues.empty()) {
    std::puts("found no device; install a GPU driver, or PoCL for the CPU");
    return 77;
  }

  std::vector<float> data(std::size_t{rows} * columns);
  std::mt19937 engine(1);
  std::normal_distribution<float> normal;
  for (float& x : data) x = normal(engine);

  const std::vector<job> jobs{
      {"sort 256 rows of 4096 floats", columns, [](auto& q, auto x, auto out) { ls::sort(q, x, out); },
       sort_rows},
      {"sort them all as one sequence", columns,
       [](auto& q, auto x, auto out) { ls::sort(q, x, out, {.axis = ls::all_axes}); }, sort_all},
      {"the 50 largest of each row", k,
       [](auto& q, auto x, auto out) { ls::top_k(q, x, out, ls::array<int>(q, out.shape())); }, best_of_rows},
      {"multiply each row by the first", columns,
       [](auto& q, auto x, auto out) { ls::multiply(q, x, x.slice(0, 0, 1), out); }, times_first_row}};
  bool all_agree = true;
  for (const job& work : jobs) all_agree = compare(work, data, queues) && all_agree;
  return all_agree ? 0 : 1;
} catch (const ls::error& failure) {
  std::puts(failure.what());
  return 1;
}
