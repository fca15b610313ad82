// An operation of your own on OpenCL: keeps the elements that a mask selects, and fills in the others.

#include <lanesort/opencl.hpp>

#include <iostream>
#include <vector>

namespace ls = lanesort;

int main() {
  const std::vector<ls::device> devices = ls::devices();
  if (devices.empty() || devices.back().backend() != ls::backend::opencl) {
    std::cout << "no OpenCL device\n";
    return 77;
  }
  const ls::queue q(devices.back());
  const auto x = ls::upload(q, std::vector<float>{1, 2, 3, 4}, {2, 2});
  const auto mask = ls::upload(q, std::vector{true, false});
  const auto filler = ls::upload(q, std::vector<float>{-1}, {});
  const ls::array<float> y(q, {2, 2});

  ls::transform(q, "a ? b : c", mask, x, filler, y);

  const std::vector<float> result = ls::download(q, y);
  for (const float value : result) std::cout << value << '\n';
  return result == std::vector<float>{1, -1, 3, -1} ? 0 : 1;
}
