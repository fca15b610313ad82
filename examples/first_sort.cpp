// Sorts the rows of a small array, and finds the two largest keys of each. The README shows this program.

#include <lanesort/lanesort.hpp>

namespace ls = lanesort;

int main() {
  ls::queue q;  // CUDA if there is one, else OpenCL
  auto x = ls::upload(q, std::vector<float>{3, 1, 2, 5, 5, 0}, {2, 3});
  ls::array<int> best(q, {2, 2});
  ls::arg_top_k(q, x, best);
  ls::sort(q, x, x, {.descending = true});
  const bool right = ls::download(q, best) == std::vector{0, 2, 0, 1} &&
                     ls::download(q, x) == std::vector<float>{3, 2, 1, 5, 5, 0};
  return right ? 0 : 1;
}
