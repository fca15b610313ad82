// A first program, in C++17, with no header but lanesort's and the standard library's.

#include <lanesort/cuda.hpp>
#include <lanesort/lanesort.hpp>
#include <lanesort/opencl.hpp>

#include <cstdint>
#include <iostream>
#include <vector>

namespace {

bool sorts(const lanesort::queue& q) {
  const auto keys = lanesort::upload(q, std::vector<float>{2, 9, 4, 7, 1, 7}, {2, 3});
  const lanesort::array<std::int32_t> order(q, keys.shape());
  lanesort::sort_options options;
  options.descending = true;
  lanesort::sort_with_indices(q, keys, keys, order, options);
  return lanesort::download(q, keys.transpose(0, 1)) == std::vector<float>{9, 7, 4, 7, 2, 1} &&
         lanesort::download(q, order) == std::vector<std::int32_t>{1, 2, 0, 0, 2, 1};
}

// The error's type must be the same on both sides of the library's boundary.
bool refuses(const lanesort::queue& q) {
  try {
    const lanesort::array<float> keys(q, {4});
    lanesort::sort(q, keys, keys.flip(0));
    return false;
  } catch (const lanesort::error& refusal) {
    return refusal.code() == lanesort::errc::invalid_argument;
  }
}

// Freed after `main` has returned, when a driver may already be shutting down.
std::vector<lanesort::array<float>> outlives_main;

}  // namespace

int main() {
  constexpr int skipped = 77;
  for (const lanesort::device& device : lanesort::devices()) {
    const lanesort::queue q(device);
    std::cout << device.id() << ' ' << device.name() << '\n';
    if (!sorts(q) || !refuses(q)) return 1;
    outlives_main.emplace_back(q, lanesort::dims{16});
  }
  return outlives_main.empty() ? skipped : 0;
}
