// Inputs on which samplers go wrong, with the right results written out, and the calls that are refused.

#include <cmath>

#include "tests/support/refusal.hpp"
#include "tests/support/sampling.hpp"

namespace lanesort::test {
namespace {

using tokens = std::vector<i64>;

constexpr double infinity = HUGE_VAL;

std::vector<double> logarithms(std::vector<double> probabilities) {
  for (double& each : probabilities) each = std::log(each);
  return probabilities;
}

// Checks that exactly these tokens are kept, and that the ends of u draw the first and the last of them. It
// does so on every type, and with masked tokens between the given ones, so that the lane takes each route.
void check_kept(const std::vector<double>& logits, request asked, const tokens& wanted,
                filter_order order = filter_order::standard) {
  on_each_row({detail::tuning_row::miniature}, [&](const target& on) {
    for (const dtype type : logit_types) {
      for (const i64 step : {1, 150, 1100}) {
        std::vector<double> spread(logits.size() * static_cast<std::size_t>(step), -infinity);
        for (std::size_t i = 0; i < logits.size(); ++i)
          spread[i * static_cast<std::size_t>(step)] = logits[i];
        request last = asked;
        asked.u = 0;
        last.u = 1;
        sampling_batch batch = batch_of(type, spread, {asked, last});
        batch.order = order;
        const sampling_result got = check_sampling(on.q, batch);
        tokens kept;
        for (i64 i = 0; i < std::ssize(spread); ++i) {
          if (got.probabilities.value(i) != 0) kept.push_back(i / step);
        }
        CHECK(kept == wanted);
        CHECK(got.tokens.value(0) == (wanted.empty() ? -1 : wanted.front() * step));
        CHECK(got.tokens.value(1) == (wanted.empty() ? -1 : wanted.back() * step));
      }
    }
  });
}

}  // namespace

TEST_CASE("sampling: top-p keeps the token that crosses p, and at least one") {
  check_kept(logarithms({0.5, 0.25, 0.125, 0.125}), {.top_p = 0.6F}, {0, 1});
  check_kept({0, 3, 1}, {.top_p = 1e-8F}, {1});
  check_kept({2, 2, 2, 2}, {.top_p = 0.5F}, {0, 1});
}

TEST_CASE("sampling: masked tokens are never drawn, and a lane with none left gives -1") {
  check_kept({-infinity, 0, -infinity}, {}, {1});
  for (const request asked :
       {request{}, {.temperature = 0}, {.top_k = 2}, {.top_p = 0.5F}, {.min_p = 0.1F}}) {
    check_kept({std::nan(""), -std::nan("")}, asked, {});
    check_kept({-infinity, -infinity}, asked, {});
    check_kept({-infinity, 0, std::nan("")}, asked, {1});
  }
  check_kept({1, infinity, 60000, infinity}, {}, {1, 3});
  check_kept({1, infinity, 60000, infinity}, {.temperature = HUGE_VALF, .top_k = 3}, {1, 3});
}

TEST_CASE("sampling: ties go to the lower index, and a k can mean all") {
  check_kept({5, 4, 4, 4}, {.top_k = 2}, {0, 1});
  check_kept({-0.0, 0.0, -1}, {.temperature = 0}, {0});
  check_kept({3, 1, 3}, {.min_p = 1}, {0, 2});
  for (const i64 k : {0, -1, 1 << 30}) check_kept({1, 2, 3, 4}, {.top_k = k}, {0, 1, 2, 3});
  check_kept({1, 2, 3, 4}, {.top_k = 2}, {2, 3});
}

TEST_CASE("sampling: each order of the filters") {
  const std::vector<double> falling = logarithms({0.4, 0.3, 0.2, 0.1}),
                            halved = logarithms({0.5, 0.3, 0.1, 0.1});
  check_kept(falling, {.top_k = 2, .top_p = 0.5F}, {0});
  check_kept(falling, {.top_k = 2, .top_p = 0.5F}, {0, 1}, filter_order::joint);
  check_kept(falling, {.top_k = 2, .top_p = 0.95F}, {0, 1}, filter_order::joint);
  check_kept(halved, {.top_p = 0.6F, .min_p = 0.5F}, {0, 1});
  check_kept(halved, {.top_p = 0.6F, .min_p = 0.5F}, {0}, filter_order::min_p_first);
  check_kept({-1, -2, -5}, {.temperature = 0.5F, .min_p = 0.2F}, {0});
  check_kept({-1, -2, -5}, {.temperature = 0.5F, .min_p = 0.2F}, {0, 1}, filter_order::temperature_last);
}

TEST_CASE("sampling: a long lane of equal logits loses no weight") {
  on_each_row([](const target& on) {
    const sampling_result got = run_sampling(on.q, batch_of(dtype::bfloat16, std::vector<double>(131072, 1.5),
                                                            {{.top_p = 0.5F, .u = 1},
                                                             {.top_k = 50, .u = 1},
                                                             {.top_k = 100000, .top_p = 0.25F, .u = 1},
                                                             {.u = 0.75F}}));
    check_same("tokens", got.tokens, {tokens{65535, 49, 24999, 98304}, {4, 1}});
    CHECK(got.probabilities.value(65535) == 0x1p-16);
    CHECK(got.probabilities.value(65536) == 0);
  });
}

TEST_CASE("sampling: an empty axis gives -1, and an empty batch nothing") {
  on_each_device([](const target& on) {
    const array<int> drawn(on.q, {2, 1});
    const array<float> logprobs(on.q, {2, 1}), no_tokens(on.q, {2, 0}), no_lanes(on.q, {0, 5});
    sample(on.q, no_tokens, 0.5, drawn, logprobs, {.top_p = 0.5});
    CHECK(download(on.q, drawn) == std::vector{-1, -1});
    CHECK(download(on.q, logprobs) == std::vector{-HUGE_VALF, -HUGE_VALF});
    CHECK_NOTHROW(sample_probabilities(on.q, no_tokens, no_tokens));
    CHECK_NOTHROW(sample(on.q, no_lanes, 0.5, array<int>(on.q, {0, 1})));
  });
}

TEST_CASE("sampling: a refusal names the operand and what it should be") {
  const recording plan = record(known_devices().front().profile, [](const queue& q) {
    const array<float> logits(q, {4, 10}), reals(q, {4, 1}), row(q, {4});
    const array<int> drawn(q, {4, 1}), integers(q, {4, 1});
    const auto refused = [&](std::initializer_list<const char*> parts, const sample_options& options) {
      check_refusal(parts, [&] { sample(q, logits, 0.5, drawn, options); });
    };
    const double nan = std::nan("");
    refused({"sample: temperature is NaN"}, {.temperature = nan});
    refused({"sample: top_p is -0.5", "0 or more"}, {.top_p = -0.5});
    refused({"sample: top_p is nan"}, {.top_p = nan});
    refused({"sample: min_p is -1", "0 or more"}, {.min_p = -1});
    refused({"sample: min_p is nan"}, {.min_p = nan});
    refused({"sample: top_p has shape [4]", "[4, 1]"}, {.top_p = row});
    refused({"sample: min_p has shape [4, 10]", "[4, 1]"}, {.min_p = logits});
    refused({"sample: top_k has type float32", "int32 or int64"}, {.top_k = reals});
    refused({"sample: temperature has type int32", "float32"}, {.temperature = integers});
    refused({"sample: tokens_out", "overlaps top_k"}, {.top_k = drawn});
    refused({"sample: ", "one axis"}, {.axis = {0, 1}});
    refused({"sample: tokens_out has shape [4, 1]", "[1, 10]"}, {.axis = 0});
    check_refusal({"sample: uniforms is NaN"}, [&] { sample(q, logits, nan, drawn); });
    check_refusal({"sample: uniforms has shape [4]"}, [&] { sample(q, logits, row, drawn); });
    check_refusal({"sample: tokens_out has type float32"}, [&] { sample(q, logits, 0.5, reals); });
    check_refusal({"sample: logprobs_out has type int32"}, [&] { sample(q, logits, 0.5, drawn, integers); });
    check_refusal({"sample: logits has type float64"}, [&] {
      sample(q, array<double>(q, {4, 10}), 0.5, drawn);
    });
    check_refusal(errc::unsupported, {"sample: logits has 8388609 tokens", "2^23"}, [&] {
      sample(q, reals.broadcast_to({4, (1 << 23) + 1}), 0.5, drawn);
    });
    check_refusal({"sample_probabilities: out has type float16"}, [&] {
      sample_probabilities(q, logits, array<half>(q, {4, 10}));
    });
    check_refusal({"sample_probabilities: out has shape [4, 1]"},
                  [&] { sample_probabilities(q, logits, reals); });
    check_refusal({"uniform: seeds has type float32"}, [&] { uniform(q, reals, 0, logits); });
    check_refusal({"uniform: steps has type int16"},
                  [&] { uniform(q, integers, array<short>(q, {1}), reals); });
    check_refusal({"uniform: seeds of shape [4, 1]", "[4]"}, [&] { uniform(q, integers, 0, row); });
    check_refusal({"uniform: out has type int32"}, [&] { uniform(q, integers, 0, drawn); });
  });
  CHECK(plan.launches.empty());
}

}  // namespace lanesort::test
