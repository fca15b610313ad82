// Routes the tokens of a mixture-of-experts layer: picks each token's best experts, groups the picks by
// expert, and gathers the tokens, so that each expert finds its own side by side and in their first order.
// Nothing is read back between the steps, and on CUDA they are one captured graph.

#include <lanesort/lanesort.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

#include "replay.hpp"

namespace ls = lanesort;

namespace {

constexpr int tokens = 1024;
constexpr int width = 32;
constexpr int experts = 64;
constexpr int k = 8;
constexpr int picks = tokens * k;

template <class T>
std::vector<T> counting(std::size_t count) {
  std::vector<T> numbers(count);
  std::iota(numbers.begin(), numbers.end(), T{0});
  return numbers;
}

// Pick p is the (p % k)-th choice of token p / k. Expert e gets the rows [offsets[e], offsets[e + 1]).
struct router {
  explicit router(const ls::queue& q)
      : scores(q, {tokens, experts}),
        features(q, {tokens, width}),
        weights(q, {tokens, k}),
        offsets(q, {experts + 1}),
        token_of_row(q, {picks, 1}),
        rows(q, {picks, width}),
        ids(ls::upload(q, counting<std::uint8_t>(experts + 1))),
        picks_a_token(ls::upload(q, std::vector{k})),
        chosen(q, {tokens, k}),
        grouped(q, {picks, 1}),
        totals(q, {tokens, 1}) {}

  void operator()(const ls::queue& q) const {
    // The experts' ids travel as bytes, which one pass sorts.
    ls::top_k_by_key(q, scores, ids.slice(0, 0, experts).broadcast_to({tokens, experts}), weights, chosen);
    ls::sum(q, weights, totals);
    ls::divide(q, weights, totals, weights);

    ls::sort_with_indices(q, chosen, grouped, token_of_row, {.axis = ls::all_axes});
    ls::searchsorted(q, grouped.reshape({picks}), ids, offsets);

    ls::divide(q, token_of_row, picks_a_token, token_of_row);
    ls::gather(q, features, token_of_row, rows, {.axis = 0});
  }

  ls::array<float> scores, features;

  ls::array<float> weights;  // of each pick; a token's add up to 1
  ls::array<std::int32_t> offsets, token_of_row;
  ls::array<float> rows;

  ls::array<std::uint8_t> ids;
  ls::array<std::int32_t> picks_a_token;
  ls::array<std::uint8_t> chosen, grouped;
  ls::array<float> totals;
};

bool is_right(const ls::queue& q, const router& routed, const std::vector<float>& scores,
              const std::vector<float>& features) {
  std::vector<std::vector<float>> of_expert(experts);
  for (std::ptrdiff_t token = 0; token < tokens; ++token) {
    const float *row = scores.data() + token * experts, *own = features.data() + token * width;
    std::vector<std::size_t> order = counting<std::size_t>(experts);
    std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return row[a] > row[b]; });
    order.resize(k);
    for (const std::size_t expert : order)
      of_expert[expert].insert(of_expert[expert].end(), own, own + width);
  }
  std::vector<float> rows;
  std::vector<std::int32_t> offsets{0};
  for (const auto& group : of_expert) {
    rows.insert(rows.end(), group.begin(), group.end());
    offsets.push_back(static_cast<std::int32_t>(rows.size() / width));
  }
  const std::vector<float> weights = ls::download(q, routed.weights);
  return ls::download(q, routed.offsets) == offsets && ls::download(q, routed.rows) == rows &&
         std::abs(std::accumulate(weights.begin(), weights.end(), 0.0) / tokens - 1) < 1e-5;
}

}  // namespace

int main() try {
  const ls::queue q;
  const router routed(q);
  const replay step(q, std::cref(routed));

  std::mt19937 engine(1);
  const auto refill = [&](const ls::array<float>& input) {
    std::vector<float> numbers(static_cast<std::size_t>(input.size()));
    for (float& number : numbers) number = std::uniform_real_distribution<float>()(engine);
    ls::upload(q, numbers.data(), input);
    return numbers;
  };
  bool right = true;
  for (int batch = 0; batch < 2; ++batch) {
    const std::vector<float> scores = refill(routed.scores), features = refill(routed.features);
    step();
    right = right && is_right(q, routed, scores, features);
  }
  std::printf("%d tokens to %d of %d experts each: %s\n", tokens, k, experts, right ? "right" : "WRONG");
  return right ? 0 : 1;
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return ls::devices().empty() ? 77 : 1;
}
