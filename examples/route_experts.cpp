// Routes the tokens of a mixture-of-experts layer: picks each token's best experts, then groups the picks by
// expert, so that each expert finds its tokens side by side and in their first order.

#include <lanesort/lanesort.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

namespace ls = lanesort;

namespace {

constexpr int tokens = 1024;
constexpr int experts = 64;
constexpr int k = 8;

// Pick p is the (p % k)-th choice of token p / k.
struct routing {
  ls::array<float> weights;       // of each pick; a token's add up to 1
  ls::array<std::int32_t> picks;  // grouped by expert
};

routing route(const ls::queue& q, ls::view<const float> scores) {
  routing result{{q, {tokens, k}}, {q, {tokens * k}}};
  const ls::array<std::int32_t> chosen(q, {tokens, k});
  ls::top_k(q, scores, result.weights, chosen);

  const ls::array<float> totals(q, {tokens, 1});
  ls::sum(q, result.weights, totals);
  ls::divide(q, result.weights, totals, result.weights);

  ls::argsort(q, chosen, result.picks, {.axis = ls::all_axes});
  return result;
}

std::vector<std::int32_t> picks_on_host(const std::vector<float>& scores) {
  std::vector<std::vector<std::int32_t>> of_expert(experts);
  for (int token = 0; token < tokens; ++token) {
    const float* row = scores.data() + token * experts;
    std::vector<std::size_t> order(experts);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return row[a] > row[b]; });
    for (int choice = 0; choice < k; ++choice) of_expert[order.begin()[choice]].push_back(token * k + choice);
  }
  std::vector<std::int32_t> picks;
  for (const auto& group : of_expert) picks.insert(picks.end(), group.begin(), group.end());
  return picks;
}

}  // namespace

int main() try {
  std::mt19937 engine(1);
  std::vector<float> scores(tokens * experts);
  for (float& score : scores) score = std::uniform_real_distribution<float>()(engine);

  const ls::queue q;
  const routing routed = route(q, ls::upload(q, scores, {tokens, experts}));

  const std::vector<float> weights = ls::download(q, routed.weights);
  const double mean_total = std::accumulate(weights.begin(), weights.end(), 0.0) / tokens;
  const bool right =
      ls::download(q, routed.picks) == picks_on_host(scores) && std::abs(mean_total - 1) < 1e-5;
  std::printf("%d tokens to %d of %d experts each: %s\n", tokens, k, experts, right ? "right" : "WRONG");
  return right ? 0 : 1;
} catch (const ls::error& failure) {
  std::puts(failure.what());
  return ls::devices().empty() ? 77 : 1;
}
