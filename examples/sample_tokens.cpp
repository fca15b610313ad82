// A decoding loop's sampler. Each request of a batch has its own options and its own seed, and nothing leaves
// the device but the tokens. Random numbers stand in for the model.

#include <lanesort/lanesort.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>

namespace ls = lanesort;

namespace {

constexpr int batch = 4;
constexpr int vocabulary = 151936;
constexpr std::uint64_t steps = 3;

std::vector<float> next_logits(std::mt19937& engine) {
  std::normal_distribution<float> normal(0, 3);
  std::vector<float> logits(std::size_t{batch} * vocabulary);
  for (float& logit : logits) logit = normal(engine);
  return logits;
}

}  // namespace

int main() try {
  const ls::queue q;

  // Four requests: a greedy one, and one each with top-k, top-p and min-p.
  const ls::sample_options options{
      .temperature = ls::upload(q, std::vector{0.0F, 0.8F, 1.0F, 1.2F}, {batch, 1}),
      .top_k = ls::upload(q, std::vector{0, 50, 0, 0}, {batch, 1}),
      .top_p = ls::upload(q, std::vector{1.0F, 1.0F, 0.9F, 1.0F}, {batch, 1}),
      .min_p = ls::upload(q, std::vector{0.0F, 0.0F, 0.0F, 0.05F}, {batch, 1})};
  const auto seeds = ls::upload(q, std::vector{11, 22, 33, 44}, {batch, 1});
  const ls::array<float> uniforms(q, {batch, 1}), logprobs(q, {batch, 1});
  const ls::array<std::int32_t> tokens(q, {batch, 1});

  std::mt19937 engine(1);
  bool is_right = true;
  for (std::uint64_t step = 0; step < steps; ++step) {
    const std::vector<float> host_logits = next_logits(engine);
    const auto logits = ls::upload(q, host_logits, {batch, vocabulary});

    ls::uniform(q, seeds, step, uniforms);
    ls::sample(q, logits, uniforms, tokens, logprobs, options);

    const std::vector<std::int32_t> drawn = ls::download(q, tokens);
    const std::vector<float> drawn_logprobs = ls::download(q, logprobs);
    std::vector<std::ptrdiff_t> ranks;
    auto row = host_logits.begin();
    for (std::size_t i = 0; i < batch; ++i, row += vocabulary) {
      ranks.push_back(
          std::count_if(row, row + vocabulary, [&](float logit) { return logit > row[drawn[i]]; }));
      std::printf("request %zu: token %6d, rank %5td, log-probability %6.2f\n", i, drawn[i], ranks[i],
                  drawn_logprobs[i]);
    }

    // A request gets the same token when it runs alone.
    const ls::array<std::int32_t> alone(q, {1, 1});
    ls::sample(q, logits.slice(0, 2, 3), uniforms.slice(0, 2, 3), alone, {.top_p = 0.9});
    is_right = is_right && ranks[0] == 0 && ranks[1] < 50 && ls::download(q, alone)[0] == drawn[2];
  }
  return is_right ? 0 : 1;
} catch (const ls::error& failure) {
  std::puts(failure.what());
  return ls::devices().empty() ? 77 : 1;
}
