// The manual's snippets on views, sorts, top-k and quantiles.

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

void views(const ls::queue& q) {
  // Sorts the rows of a table by their first column, where they lie.
  const auto table = ls::upload(q, std::vector<float>{3, 30, 1, 10, 2, 20}, {3, 2});
  const ls::view<float> first = table.slice(1, 0, 1);
  const ls::view<float> second = table.slice(1, 1, 2);
  ls::sort_by_key(q, first, second, first, second, {.axis = 0});
  expect(ls::download(q, table), {1, 10, 2, 20, 3, 30});
}

void sorting(const ls::queue& q) {
  const auto keys = ls::upload(q, std::vector<float>{2, 9, 4, 7, 1, 7}, {2, 3});
  const ls::array<std::int32_t> order(q, keys.shape());

  // The order of each column.
  ls::argsort(q, keys, order, {.axis = 0});
  expect(ls::download(q, order), {0, 1, 0, 1, 0, 1});

  // Each row in place, from the largest down. The two 7s keep their order.
  ls::sort_with_indices(q, keys, keys, order, {.descending = true});
  expect(ls::download(q, keys), {9, 4, 2, 7, 7, 1});
  expect(ls::download(q, order), {1, 2, 0, 0, 2, 1});
}

void segmented_sort(const ls::queue& q) {
  // Orders each row of a CSR matrix by column, in place. The second of its three rows is empty.
  const auto row_starts = ls::upload(q, std::vector{0, 3, 3, 5});
  const auto columns = ls::upload(q, std::vector{4, 0, 2, 3, 1});
  const auto entries = ls::upload(q, std::vector<float>{10, 20, 30, 40, 50});
  ls::segmented_sort_by_key(q, columns, entries, row_starts, columns, entries);
  expect(ls::download(q, columns), {0, 2, 4, 1, 3});
  expect(ls::download(q, entries), {20, 30, 10, 50, 40});
}

void top_k(const ls::queue& q) {
  // The two nearest of four points to each of two queries. One row of ids serves both.
  const auto distances = ls::upload(q, std::vector<float>{5, 1, 8, 3, 2, 6, 2, 0}, {2, 4});
  const auto ids = ls::upload(q, std::vector{100, 101, 102, 103});
  const ls::array<float> nearest(q, {2, 2});
  const ls::array<int> found(q, {2, 2});
  ls::top_k_by_key(q, distances, ids.broadcast_to({2, 4}), nearest, found, {.largest = false});
  expect(ls::download(q, nearest), {1, 3, 0, 2});
  expect(ls::download(q, found), {101, 103, 103, 100});

  // Only the first three scores of one lane count, and the first of the other.
  const auto scores = ls::upload(q, std::vector<float>{4, 2, 7, 9, 3, 8, 8, 8}, {2, 4});
  const auto lengths = ls::upload(q, std::vector{3, 1}, {2, 1});
  const ls::array<int> best(q, {2, 2});
  ls::arg_top_k(q, scores, best, {.lengths = lengths});
  expect(ls::download(q, best), {2, 0, 0, -1});
}

void quantiles(const ls::queue& q) {
  // The median and the upper quartile of each row.
  const auto latencies = ls::upload(q, std::vector<float>{7, 1, 3, 5, 20, 40, 10, 20}, {2, 4});
  const ls::array<float> summary(q, {2, 2});
  ls::quantile(q, latencies, {0.5, 0.75}, summary);
  expect(ls::download(q, summary), {4, 5.5, 20, 25});

  // The least key of one row and the third least of the other, with their places.
  const auto k = ls::upload(q, std::vector{1, 3}, {2, 1});
  const ls::array<float> found(q, {2, 1});
  const ls::array<int> places(q, {2, 1});
  ls::kth_value(q, latencies, k, found, places);
  expect(ls::download(q, found), {1, 20});
  expect(ls::download(q, places), {1, 3});
}

void bytes(const ls::queue& q) {
  // Two rows of three floats lie in one allocation of bytes, after a header of 8.
  const ls::array<std::byte> arena(q, {32});
  const ls::view<float> rows = arena.slice(0, 8, 32).reinterpret<float>().reshape({2, 3});
  ls::copy(q, 1.5, rows);
  expect(ls::download(q, rows), {1.5, 1.5, 1.5, 1.5, 1.5, 1.5});
}

}  // namespace

int main() try {
  const ls::queue q;
  for (const auto topic : {bytes, views, sorting, segmented_sort, top_k, quantiles}) topic(q);
  return all_right ? 0 : 1;
} catch (const ls::error& failure) {
  std::puts(failure.what());
  return ls::devices().empty() ? 77 : 1;
}
