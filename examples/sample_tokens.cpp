// Samples one token for each row of a batch of logits, among the row's 50 likeliest, without leaving the
// device. Adding Gumbel noise to logits and taking the largest draws from their softmax.

#include <lanesort/lanesort.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>

namespace ls = lanesort;

namespace {

constexpr int batch = 8;
constexpr int vocabulary = 151936;
constexpr int k = 50;
constexpr float temperature = 0.8F;

// `noise` is [batch, k]. The result is [batch, 1].
ls::array<std::int32_t> sample(const ls::queue& q, ls::view<const float> logits,
                               ls::view<const float> noise) {
  const ls::array<float> scores(q, {batch, k});
  const ls::array<std::int32_t> candidates(q, {batch, k});
  ls::top_k(q, logits, scores, candidates);

  ls::divide(q, scores, ls::upload(q, std::vector{temperature}), scores);
  ls::add(q, scores, noise, scores);

  // The token numbers ride along as values, so no second lookup is needed.
  ls::array<std::int32_t> tokens(q, {batch, 1});
  ls::top_k_by_key(q, scores, candidates, ls::array<float>(q, {batch, 1}), tokens);
  return tokens;
}

template <class Distribution>
std::vector<float> draw(int count, Distribution distribution, std::mt19937& engine) {
  std::vector<float> numbers(static_cast<std::size_t>(count));
  for (float& number : numbers) number = distribution(engine);
  return numbers;
}

}  // namespace

int main() try {
  std::mt19937 engine(1);
  const std::vector<float> logits = draw(batch * vocabulary, std::normal_distribution<float>(0, 3), engine);
  const std::vector<float> noise = draw(batch * k, std::extreme_value_distribution<float>(), engine);

  const ls::queue q;
  const std::vector<std::int32_t> tokens = ls::download(
      q, sample(q, ls::upload(q, logits, {batch, vocabulary}), ls::upload(q, noise, {batch, k})));

  bool all_likely = true;
  auto row = logits.begin();
  for (const std::int32_t token : tokens) {
    const auto likelier =
        std::count_if(row, row + vocabulary, [&](float logit) { return logit > row[token]; });
    std::printf("token %6d, with %2td likelier ones\n", token, likelier);
    all_likely = all_likely && likelier < k;
    row += vocabulary;
  }
  return all_likely ? 0 : 1;
} catch (const ls::error& failure) {
  std::puts(failure.what());
  return ls::devices().empty() ? 77 : 1;
}
