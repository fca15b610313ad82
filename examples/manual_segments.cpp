// The manual's snippets on segments and masks.

#include <lanesort/lanesort.hpp>

#include <cstdint>
#include <cstdio>
#include <vector>

namespace ls = lanesort;

namespace {

bool all_right = true;

template <class T>
void expect(const std::vector<T>& actual, const std::vector<T>& wanted, int line = __builtin_LINE()) {
  if (actual == wanted) return;
  std::printf("WRONG at line %d\n", line);
  all_right = false;
}

void reducing(const ls::queue& q) {
  // The centroids of two groups of points in the plane.
  const auto points = ls::upload(q, std::vector<float>{0, 0, 2, 4, 7, 1}, {3, 2});
  const auto offsets = ls::upload(q, std::vector{0, 2, 3});
  const ls::array<float> centroids(q, {2, 2});
  ls::segmented_reduce(q, points, offsets, centroids, {ls::reduce_op::mean});
  expect(ls::download(q, centroids), {1, 2, 7, 1});
}

void filtering(const ls::queue& q) {
  // The two best scores of each list. The 9 is filtered out, which leaves the second list one short.
  const auto scores = ls::upload(q, std::vector<float>{3, 8, 5, 9, 4});
  const auto lists = ls::upload(q, std::vector{0, 3, 5});
  const bool passes[] = {true, true, true, false, true};
  const ls::array<bool> allowed(q, {5});
  ls::upload(q, passes, allowed);
  const ls::array<float> best(q, {2, 2});
  const ls::array<int> found(q, {2, 2});
  ls::segmented_top_k(q, scores, lists, best, found, {.valid = allowed});
  expect(ls::download(q, found), {1, 2, 4, -1});

  const ls::array<float> kept(q, {5});
  const ls::array<int> count(q, {1});
  ls::compact(q, scores, allowed, kept, count);
  expect(ls::download(q, count), {4});
  expect(ls::download(q, kept.slice(0, 0, 4)), {3, 8, 5, 4});
}

void several_axes(const ls::queue& q) {
  // The two best cells of each channel of a 2 x 2 map whose channels come last.
  const auto map = ls::upload(q, std::vector<float>{1, 8, 5, 2, 3, 9, 7, 4}, {2, 2, 2});
  const ls::array<int> cells(q, {2, 2});
  ls::arg_top_k(q, map, cells, {.axis = {0, 1}});
  expect(ls::download(q, cells), {3, 2, 1, 0});
}

}  // namespace

int main() try {
  const ls::queue q;
  for (const auto topic : {reducing, filtering, several_axes}) topic(q);
  return all_right ? 0 : 1;
} catch (const ls::error& failure) {
  std::puts(failure.what());
  return ls::devices().empty() ? 77 : 1;
}
