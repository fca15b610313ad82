// The manual's snippets on arithmetic.

#include <lanesort/lanesort.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

namespace ls = lanesort;

namespace {

bool all_right = true;

void expect(const std::vector<float>& actual, const std::vector<float>& wanted, int line = __builtin_LINE()) {
  const auto close = [](float a, float b) { return std::abs(a - b) < 1e-4; };
  if (std::equal(actual.begin(), actual.end(), wanted.begin(), wanted.end(), close)) return;
  std::printf("WRONG at line %d\n", line);
  all_right = false;
}

void elementwise(const ls::queue& q) {
  const auto x = ls::upload(q, std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8}, {2, 4});
  const ls::array<float> y(q, {2, 4});

  // [2, 4] - [2, 1] broadcasts.
  ls::subtract(q, x, x.slice(1, 0, 1), y);
  expect(ls::download(q, y), {0, 1, 2, 3, 0, 1, 2, 3});

  // Either input may be a number.
  ls::subtract(q, 10, y, y);
  expect(ls::download(q, y), {10, 9, 8, 7, 10, 9, 8, 7});

  // [2, 4] * [2] tiles, here in place.
  const auto signs = ls::upload(q, std::vector<float>{1, -1});
  ls::multiply(q, x, signs, x, {.tile = true});
  expect(ls::download(q, x), {1, -2, 3, -4, 5, -6, 7, -8});
}

void sum(const ls::queue& q) {
  const auto x = ls::upload(q, std::vector<float>{1, 2, 3, 4, 5, 6}, {2, 3});
  const ls::array<float> totals(q, {1, 3});
  ls::sum(q, x, totals, {.axis = 0});
  expect(ls::download(q, totals), {5, 7, 9});
}

void group_norm(const ls::queue& q) {
  // One sample of four channels, in two groups.
  const auto x = ls::upload(q, std::vector<float>{1, 3, 50, 10}, {1, 4});
  const auto scale = ls::upload(q, std::vector<float>{1, 1, 2, 2});
  const auto bias = ls::upload(q, std::vector<float>{0, 0, 5, 5});
  ls::group_norm(q, x, scale, bias, x, {.groups = 2});
  expect(ls::download(q, x), {-1, 1, 7, 3});
}

}  // namespace

int main() try {
  const ls::queue q;
  for (const auto topic : {elementwise, sum, group_norm}) topic(q);
  return all_right ? 0 : 1;
} catch (const ls::error& failure) {
  std::puts(failure.what());
  return ls::devices().empty() ? 77 : 1;
}
