// A search of inverted lists under a filter. Each query probes the lists of its nearest centres, and gets the
// nearest of their vectors that the filter allows. Nothing is read back between the steps, and on CUDA they
// are one captured graph.

#include <lanesort/lanesort.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "replay.hpp"

namespace ls = lanesort;

namespace {

constexpr int width = 8, lists = 32, longest_list = 400, most_vectors = lists * longest_list;
constexpr int queries = 16, probes = 4, k = 10;
constexpr int most_candidates = queries * probes * longest_list;

using filter = std::array<bool, most_vectors>;

// The vectors lie list after list, and a vector's id is its row.
struct inverted_lists {
  std::vector<float> centres, vectors;
  std::vector<int> starts{0};
};

// Coordinates are whole numbers, so the host's distances equal the device's.
std::vector<float> random_vectors(int count, int reach, std::mt19937& engine) {
  std::vector<float> all(static_cast<std::size_t>(count) * width);
  for (float& x : all) x = static_cast<float>(std::uniform_int_distribution(-reach, reach)(engine));
  return all;
}

inverted_lists make_lists(std::mt19937& engine) {
  inverted_lists made{random_vectors(lists, 50, engine), {}};
  for (std::size_t list = 0; list < lists; ++list) {
    const int length = std::uniform_int_distribution(0, longest_list)(engine);
    for (const float noise : random_vectors(length, 10, engine)) {
      made.vectors.push_back(made.centres[list * width + made.vectors.size() % width] + noise);
    }
    made.starts.push_back(made.starts.back() + length);
  }
  return made;
}

std::vector<int> counting(int count) {
  std::vector<int> numbers(static_cast<std::size_t>(count));
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

class searcher {
 public:
  searcher(const ls::queue& q, const inverted_lists& index)
      : wanted(q, {queries, width}),
        allowed(q, {most_vectors}),
        ids(q, {queries * k}),
        centres_(ls::upload(q, index.centres, {lists, width})),
        vectors_(ls::upload(q, index.vectors, {index.starts.back(), width})),
        to_centres_(q, {queries, lists, width}),
        centre_distances_(q, {queries, lists, 1}),
        candidates_(q, {most_candidates, width}),
        askers_(q, {most_candidates, width}),
        distances_(q, {most_candidates, 1}),
        nearest_(q, {queries, k}),
        starts_(ls::upload(q, index.starts)),
        slots_(ls::upload(q, counting(most_candidates))),
        offsets_(ls::upload(q, counting(queries * probes + 1))),
        probed_(q, {queries * probes}),
        ends_(q, {queries * probes}),
        owners_(q, {most_candidates}),
        rows_(q, {most_candidates}),
        passes_(q, {most_candidates}) {}

  void operator()(const ls::queue& q) const {
    choose_lists(q);
    find_candidates(q);
    choose_nearest(q);
  }

  ls::array<float> wanted;
  ls::array<bool> allowed;
  ls::array<int> ids;  // k for each query; -1 where too few are allowed

 private:
  void choose_lists(const ls::queue& q) const {
    ls::subtract(q, wanted.reshape({queries, 1, width}), centres_, to_centres_);
    ls::multiply(q, to_centres_, to_centres_, to_centres_);
    ls::sum(q, to_centres_, centre_distances_);
    ls::arg_top_k(q, centre_distances_.reshape({queries, lists}), probed_.reshape({queries, probes}),
                  {.largest = false});
  }

  // Lays the probed lists end to end: probe p fills the slots from offset p to offset p + 1. The first offset
  // stays 0.
  void find_candidates(const ls::queue& q) const {
    const ls::view<int> slot_ends = offsets_.slice(0, 1, offsets_.size());
    ls::gather(q, starts_.slice(0, 1, lists + 1), probed_, ends_);
    ls::gather(q, starts_, probed_, slot_ends);
    ls::subtract(q, ends_, slot_ends, slot_ends);
    ls::cumsum(q, slot_ends, slot_ends);

    // A slot lies as far before the end of its probe as its row does before the end of its list.
    ls::subtract(q, ends_, slot_ends, ends_);
    ls::searchsorted(q, slot_ends, slots_, owners_, {.right = true});
    ls::gather(q, ends_, owners_, rows_);
    ls::add(q, rows_, slots_, rows_);
  }

  // A query's probes are neighbours, so together they make one segment.
  void choose_nearest(const ls::queue& q) const {
    const ls::view<int> of_queries = offsets_.slice(0, 0, offsets_.size(), probes);
    ls::searchsorted(q, of_queries.slice(0, 1, queries + 1), slots_, owners_, {.right = true});
    ls::gather(q, wanted, owners_.reshape({-1, 1}), askers_, {.axis = 0});
    ls::gather(q, vectors_, rows_.reshape({-1, 1}), candidates_, {.axis = 0});
    ls::subtract(q, candidates_, askers_, candidates_);
    ls::multiply(q, candidates_, candidates_, candidates_);
    ls::sum(q, candidates_, distances_);

    // An index of -1 gathers -1, so the padding never becomes an id.
    const ls::view<int> best_slots = owners_.slice(0, 0, queries * k);
    ls::gather(q, allowed, rows_, passes_);
    ls::segmented_top_k(q, distances_.reshape({-1}), of_queries, nearest_, best_slots.reshape({queries, k}),
                        {.largest = false, .valid = passes_});
    ls::gather(q, rows_, best_slots, ids);
  }

  ls::array<float> centres_, vectors_, to_centres_, centre_distances_, candidates_, askers_, distances_,
      nearest_;
  ls::array<int> starts_, slots_, offsets_, probed_, ends_, owners_, rows_;
  ls::array<bool> passes_;
};

// The first `count` of these rows by their distance from the query, padded with -1.
std::vector<int> nearest_on_host(const float* query, const std::vector<float>& table, std::vector<int> rows,
                                 std::size_t count) {
  const auto distance = [&](int row) {
    return std::inner_product(query, query + width, table.begin() + row * width, 0.0F, std::plus<>(),
                              [](float a, float b) { return (a - b) * (a - b); });
  };
  std::stable_sort(rows.begin(), rows.end(), [&](int a, int b) { return distance(a) < distance(b); });
  rows.resize(count, -1);
  return rows;
}

std::vector<int> search_on_host(const inverted_lists& index, const std::vector<float>& wanted,
                                const filter& allowed) {
  std::vector<int> ids;
  for (const float* query = wanted.data(); query != wanted.data() + wanted.size(); query += width) {
    std::vector<int> rows;
    for (const int list : nearest_on_host(query, index.centres, counting(lists), probes)) {
      for (int row = index.starts.begin()[list]; row < index.starts.begin()[list + 1]; ++row) {
        if (allowed.begin()[row]) rows.push_back(row);
      }
    }
    for (const int id : nearest_on_host(query, index.vectors, rows, k)) ids.push_back(id);
  }
  return ids;
}

}  // namespace

int main() try {
  std::mt19937 engine(1);
  const inverted_lists index = make_lists(engine);
  const ls::queue q;
  const searcher search(q, index);
  const replay step(q, std::cref(search));

  bool right = true;
  for (const double share : {0.5, 0.01}) {
    const std::vector<float> wanted = random_vectors(queries, 50, engine);
    filter allowed{};
    for (bool& passes : allowed) passes = std::bernoulli_distribution(share)(engine);
    ls::upload(q, wanted.data(), search.wanted);
    ls::upload(q, allowed.data(), search.allowed);
    step();
    right = right && ls::download(q, search.ids) == search_on_host(index, wanted, allowed);
  }
  std::printf("the %d nearest allowed vectors to each of %d queries: %s\n", k, queries,
              right ? "right" : "WRONG");
  return right ? 0 : 1;
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return ls::devices().empty() ? 77 : 1;
}
