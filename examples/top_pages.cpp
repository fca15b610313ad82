// A query on a log of visits, with nothing read back between its steps. On CUDA they are one captured graph.
//
//   SELECT page, count(*) AS visits, sum(seconds) FROM log GROUP BY page ORDER BY visits DESC, page LIMIT 10

#include <lanesort/lanesort.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <map>
#include <random>
#include <utility>
#include <vector>

#include "replay.hpp"

namespace ls = lanesort;

namespace {

constexpr int rows = 50'000;
constexpr int limit = 10;

struct query {
  explicit query(const ls::queue& q)
      : log(q, {rows}),
        pages(q, {rows}),
        visits(q, {rows}),
        groups(q, {1}),
        order(q, {limit}),
        top_pages(q, {limit}),
        top_visits(q, {limit}),
        seconds(q, {rows}),
        sorted_log(q, {rows}),
        by_page(q, {rows}),
        offsets(ls::upload(q, std::vector<std::int32_t>(rows + 1))),
        totals(q, {rows}),
        top_totals(q, {limit}) {}

  void operator()(const ls::queue& q) const {
    // The number of groups stays on the device, and limits the next call.
    ls::unique(q, log, pages, groups, {.counts_out = visits});
    ls::order_by(q, {{.keys = visits, .descending = true}, {pages}}, order, {.lengths = groups});
    ls::gather(q, pages, order, top_pages);
    ls::gather(q, visits, order, top_visits);

    // The last group's offset is the end of the log, so the segments after it are empty, whatever follows.
    ls::sort_by_key(q, log, seconds, sorted_log, by_page);
    ls::cumsum(q, visits, offsets.slice(0, 1, rows + 1));
    ls::segmented_reduce(q, by_page, offsets, totals);
    ls::gather(q, totals, order, top_totals);
  }

  ls::array<std::int32_t> log, pages, visits, groups, order, top_pages, top_visits;
  ls::array<std::int32_t> seconds, sorted_log, by_page, offsets;
  ls::array<std::int64_t> totals, top_totals;
};

// Where there are fewer groups than the limit, the result is padded with -1.
bool is_right(const ls::queue& q, const query& result, const std::vector<std::int32_t>& log,
              const std::vector<std::int32_t>& seconds) {
  std::map<std::int32_t, std::int32_t> visits_of;
  std::map<std::int32_t, std::int64_t> seconds_of{{-1, -1}};
  for (std::size_t row = 0; row < log.size(); ++row) {
    ++visits_of[log[row]];
    seconds_of[log[row]] += seconds[row];
  }
  std::vector<std::pair<std::int32_t, std::int32_t>> groups(visits_of.begin(), visits_of.end());
  std::stable_sort(groups.begin(), groups.end(), [](auto a, auto b) { return a.second > b.second; });
  groups.resize(limit, {-1, -1});
  std::vector<std::int32_t> pages, visits;
  std::vector<std::int64_t> totals;
  for (const auto& [page, count] : groups) {
    pages.push_back(page);
    visits.push_back(count);
    totals.push_back(seconds_of[page]);
  }
  return ls::download(q, result.top_pages) == pages && ls::download(q, result.top_visits) == visits &&
         ls::download(q, result.top_totals) == totals;
}

}  // namespace

int main() try {
  const ls::queue q;
  const query top(q);
  const replay step(q, std::cref(top));

  std::mt19937 engine(1);
  bool right = true;
  for (const int pages : {5000, 6}) {
    std::vector<std::int32_t> log(rows), seconds(rows);
    for (std::int32_t& page : log) page = std::uniform_int_distribution(1, pages)(engine);
    for (std::int32_t& stay : seconds) stay = std::uniform_int_distribution(1, 600)(engine);
    ls::upload(q, log.data(), top.log);
    ls::upload(q, seconds.data(), top.seconds);
    step();
    right = right && is_right(q, top, log, seconds);
  }
  std::printf("the %d busiest pages of %d visits: %s\n", limit, rows, right ? "right" : "WRONG");
  return right ? 0 : 1;
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return ls::devices().empty() ? 77 : 1;
}
