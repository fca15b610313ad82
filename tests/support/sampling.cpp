#include "tests/support/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tests/support/floats.hpp"

namespace lanesort::test {
namespace {

std::vector<double> lane_of(const host_array& lanes, i64 lane) {
  const i64 length = lanes.shape()[1];
  std::vector<double> values;
  values.reserve(static_cast<std::size_t>(length));
  for (i64 i = 0; i < length; ++i) values.push_back(static_cast<double>(lanes.value(lane * length + i)));
  return values;
}

template <class T>
array<T> column_of(const queue& q, const std::vector<request>& requests, T request::*member) {
  std::vector<T> entries;
  entries.reserve(requests.size());
  for (const request& each : requests) entries.push_back(each.*member);
  return upload(q, entries, {std::ssize(entries), 1});
}

constexpr float operation_top_p = 0.8F;

// The logits' shape. Beyond the longest lane that is allowed, there are more lanes instead.
dims operation_shape(i64 length) {
  constexpr i64 longest = 1 << 21;
  return {3 * std::max<i64>(1, length / longest), std::min(length, longest)};
}

operand operation_logits(i64 length) {
  const dims shape = operation_shape(length);
  return {dtype::float32, shape, [=](u64 seed) { return normal_data(dtype::float32, shape, 0, seed); }};
}

}  // namespace

sampling_batch batch_of(dtype type, const std::vector<double>& logits, const std::vector<request>& requests) {
  host_array lanes(type, {std::ssize(requests), std::ssize(logits)});
  for (i64 i = 0; i < lanes.size(); ++i)
    lanes.set_value(i, logits[static_cast<std::size_t>(i) % logits.size()]);
  return {lanes, requests};
}

request random_request(random_source& random, i64 length) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN(), infinity = HUGE_VALF;
  const auto fraction = [&] { return static_cast<float>(random.fraction()); };
  request asked{.u = fraction()};
  if (random.one_in(2)) asked.temperature = 0.2F + 2 * fraction();
  if (random.one_in(2)) asked.top_k = random.between(1, std::max<i64>(2, length >> random.between(0, 10)));
  if (random.one_in(2)) asked.top_p = fraction();
  if (random.one_in(3)) asked.min_p = std::pow(fraction(), 3.0F);
  if (random.one_in(6)) {
    asked.temperature = random.among(
        std::array{0.0F, -1.0F, 1e-40F, 0x1p-126F, 1e-25F, 1e-6F, 500.0F, 3.4e38F, infinity, nan});
  }
  if (random.one_in(12))
    asked.top_k = random.among(std::array<i64, 5>{-1, 1, length - 1, length, i64{1} << 32});
  if (random.one_in(12))
    asked.top_p = random.among(std::array{-1.0F, 0.0F, 1e-8F, 0.9999F, 1 - 0x1p-24F, 2.0F, nan});
  if (random.one_in(12))
    asked.min_p = random.among(std::array{-1.0F, -0.0F, 1e-42F, 1e-20F, 1.0F, 2.0F, nan});
  if (random.one_in(8)) asked.u = random.among(std::array{-1.0F, 0.0F, 1 - 0x1p-24F, 1.0F, infinity, nan});
  return asked;
}

sample_options options_of(const queue& q, const sampling_batch& batch) {
  const auto column = [&](auto member) { return column_of(q, batch.requests, member); };
  return {-1,
          column(&request::temperature),
          column(&request::top_k),
          column(&request::top_p),
          column(&request::min_p),
          batch.order,
          batch.raw_logprobs};
}

per_lane<float> uniforms_of(const queue& q, const sampling_batch& batch) {
  return column_of(q, batch.requests, &request::u);
}

sampling_result run_sampling(const queue& q, const sampling_batch& batch, bool with_numbers) {
  const request& first = batch.requests.front();
  const sample_options numbers{-1,          first.temperature, first.top_k,       first.top_p,
                               first.min_p, batch.order,       batch.raw_logprobs};
  const sample_options options = with_numbers ? numbers : options_of(q, batch);
  const per_lane<float> uniforms = with_numbers ? first.u : uniforms_of(q, batch);
  const device_array logits = to_device(q, batch.logits);
  const array<i64> tokens(q, {std::ssize(batch.requests), 1});
  const array<float> logprobs(q, tokens.shape()), probabilities(q, batch.logits.shape());
  sample(q, logits.elements, uniforms, tokens, logprobs, options);
  sample_probabilities(q, logits.elements, probabilities, options);
  return {to_host(q, tokens), to_host(q, logprobs), to_host(q, probabilities)};
}

sampling_result check_sampling(const queue& q, const sampling_batch& batch) {
  sampling_result got = run_sampling(q, batch);
  for (i64 lane = 0; lane < std::ssize(batch.requests); ++lane) {
    const request& asked = batch.requests[static_cast<std::size_t>(lane)];
    const std::string type = name_of(batch.logits.type());
    INFO("lane ", lane, " of ", type, " ", to_string(batch.logits.shape()), " in order ",
         static_cast<int>(batch.order), ": temperature ", asked.temperature, ", k ", asked.top_k, ", p ",
         asked.top_p, ", min-p ", asked.min_p, ", u ", asked.u);
    sampling_reference reference(lane_of(batch.logits, lane), asked, batch.order);
    CHECK(reference.check_probabilities(lane_of(got.probabilities, lane)) == std::string());
    CHECK(reference.check_draw(static_cast<i64>(got.tokens.value(lane)),
                               static_cast<double>(got.logprobs.value(lane)),
                               batch.raw_logprobs) == std::string());
  }
  return got;
}

void check_same_results(const sampling_result& got, const sampling_result& wanted) {
  check_same("tokens", got.tokens, wanted.tokens);
  check_same("logprobs", got.logprobs, wanted.logprobs);
  check_same("probabilities", got.probabilities, wanted.probabilities);
}

std::array<std::uint32_t, 4> philox(std::array<std::uint32_t, 4> counter, std::array<std::uint32_t, 2> key) {
  const auto high = [](u64 product) { return static_cast<std::uint32_t>(product >> 32); };
  for (int round = 0; round < 10; ++round) {
    const u64 a = u64{0xD2511F53} * counter[0], b = u64{0xCD9E8D57} * counter[2];
    counter = {high(b) ^ counter[1] ^ key[0], high(b << 32), high(a) ^ counter[3] ^ key[1], high(a << 32)};
    key = {key[0] + 0x9E3779B9, key[1] + 0xBB67AE85};
  }
  return counter;
}

float reference_uniform(u64 seed, u64 step) {
  const auto low = [](u64 number) { return static_cast<std::uint32_t>(number); };
  return static_cast<float>(philox({low(step), low(step >> 32), 0, 0}, {low(seed), low(seed >> 32)})[0] >>
                            8) *
         0x1p-24F;
}

void add_sampling(std::vector<operation>& all) {
  // Each run of three lanes has a small k, a large one and none.
  const auto requests = [](i64 length) {
    const dims lanes{operation_shape(length)[0], 1};
    const auto uniforms = [=](u64 seed) {
      host_array made(dtype::float32, lanes);
      for (i64 i = 0; i < made.size(); ++i)
        made.set_value(i, random_source(seed + static_cast<u64>(i)).fraction());
      return made;
    };
    const auto ks = [=](u64 seed) {
      host_array made(dtype::int32, lanes);
      for (i64 i = 0; i < made.size(); ++i)
        made.set_value(i, std::array{1, 40, 0}[(seed % 3 + static_cast<u64>(i)) % 3]);
      return made;
    };
    return std::vector<operand>{operation_logits(length),
                                {dtype::float32, lanes, uniforms},
                                {dtype::int32, lanes, ks},
                                {dtype::int64, lanes},
                                {dtype::float32, lanes}};
  };
  all.push_back({"sample", requests, [](const queue& q, const std::vector<any_view>& x) {
                   sample(q, x[0], x[1], x[3], x[4], {.top_k = x[2], .top_p = operation_top_p});
                 }});
  all.push_back({"sample_probabilities in place",
                 [](i64 length) { return std::vector{operation_logits(length)}; },
                 [](const queue& q, const std::vector<any_view>& x) {
                   sample_probabilities(q, x[0], x[0], {.top_p = operation_top_p});
                 }});
  all.push_back({"uniform",
                 [](i64 length) {
                   return std::vector<operand>{
                       {dtype::uint64, {length}}, {dtype::uint32, {1}}, {dtype::float32, {length}}};
                 },
                 [](const queue& q, const std::vector<any_view>& x) { uniform(q, x[0], x[1], x[2]); }});
}

void check_drawn_tokens(const std::vector<host_array>& before, const std::vector<host_array>& after) {
  for (i64 lane = 0; lane < before[1].size(); ++lane) {
    const request asked{.top_k = static_cast<i64>(before[2].value(lane)),
                        .top_p = operation_top_p,
                        .u = static_cast<float>(before[1].value(lane))};
    const sampling_reference reference(lane_of(before[0], lane), asked, filter_order::standard);
    CHECK(reference.check_draw(static_cast<i64>(after[3].value(lane)),
                               static_cast<double>(after[4].value(lane))) == std::string());
  }
}

void check_nucleus(const std::vector<host_array>& before, const std::vector<host_array>& after) {
  for (i64 lane = 0; lane < before[0].shape()[0]; ++lane) {
    sampling_reference reference(lane_of(before[0], lane), {.top_p = operation_top_p},
                                 filter_order::standard);
    CHECK(reference.check_probabilities(lane_of(after[0], lane)) == std::string());
  }
}

void check_uniforms(const std::vector<host_array>& before, const std::vector<host_array>& after) {
  host_array wanted = before[2];
  for (i64 i = 0; i < wanted.size(); ++i)
    wanted.set_value(i, reference_uniform(before[0].bits(i), before[1].bits(0)));
  check_same("out", after[2], wanted);
}

}  // namespace lanesort::test
