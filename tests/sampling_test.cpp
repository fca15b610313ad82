// Sampling against the reference on random requests, and the promise that a lane's result is its own.

#include "tests/support/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/floats.hpp"
#include "tests/support/guarded.hpp"

namespace lanesort::test {
namespace {

using detail::tuning_row;

enum class shape_of_logits { flat, peaked, clustered, few_values, masked, denormal, far_apart, hard, count };

host_array random_lane(random_source& random, dtype type, i64 length) {
  const auto shape =
      static_cast<shape_of_logits>(random.between(0, static_cast<i64>(shape_of_logits::count) - 1));
  if (shape == shape_of_logits::hard)
    return make_data(type, {length}, random.among(all_distributions), random.bits());
  host_array lane = normal_data(type, {length}, 0, random.bits());
  const double mask = random.among(std::array{-HUGE_VAL, -1e4, std::nan("")});
  for (i64 i = 0; i < length; ++i) {
    auto logit = static_cast<double>(lane.value(i));
    const bool is_rare = random.one_in(static_cast<u64>(length / 5 + 1));
    switch (shape) {
      case shape_of_logits::peaked: logit = is_rare ? 15 + logit : 2 * logit; break;
      case shape_of_logits::clustered: logit -= 70 + 1.3 * std::log(static_cast<double>(i + 1)); break;
      case shape_of_logits::few_values: logit = std::round(logit); break;
      case shape_of_logits::masked: logit = is_rare ? logit : mask; break;
      case shape_of_logits::denormal: logit *= 1e-38; break;
      case shape_of_logits::far_apart: logit = std::tanh(logit) * 3.3e38; break;
      default: break;
    }
    lane.set_value(i, logit);
  }
  return lane;
}

sampling_batch random_batch(random_source& random, dtype type, i64 lanes, i64 length) {
  sampling_batch batch{host_array(type, {lanes, length}), {}, random.among(filter_orders), random.one_in(3)};
  for (i64 lane = 0; lane < lanes; ++lane) {
    const host_array logits = random_lane(random, type, length);
    for (i64 i = 0; i < length; ++i) batch.logits.copy_element(lane * length + i, logits, i);
    batch.requests.push_back(random_request(random, length));
  }
  return batch;
}

host_array row_of(const host_array& rows, i64 row) {
  host_array taken(rows.type(), {1, rows.shape()[1]});
  for (i64 i = 0; i < taken.size(); ++i) taken.copy_element(i, rows, row * taken.size() + i);
  return taken;
}

// Checks a batch on the first device, and that every other device and tuning row gives the same bits.
void check_everywhere(const sampling_batch& batch) {
  std::optional<sampling_result> first;
  on_each_row([&](const target& on) {
    if (first) return check_same_results(run_sampling(on.q, batch), *first);
    first = check_sampling(on.q, batch);
  });
}

}  // namespace

TEST_CASE("sampling: mixed requests match the reference, with the same bits on every device and row") {
  random_source random(1);
  for (const i64 length : {1, 2, 127, 129, 256, 257, 513, 1000, 2048, 2049, 5003, 20000}) {
    for (const dtype type : logit_types)
      check_everywhere(random_batch(random, type, length < 3000 ? 24 : 12, length));
  }
}

TEST_CASE("sampling: every filter on a whole vocabulary") {
  const std::vector<request> filters{{},
                                     {.temperature = 0},
                                     {.top_k = 50, .top_p = 0.9F},
                                     {.top_k = 3000, .top_p = 0.9F},
                                     {.top_k = 40000},
                                     {.top_p = 0.95F},
                                     {.temperature = 0.7F, .top_p = 0.5F, .min_p = 0.001F},
                                     {.min_p = 0.05F}};
  for (const dtype type : {dtype::float32, dtype::bfloat16}) {
    const i64 length = type == dtype::float32 ? 50257 : 65536;
    check_everywhere({normal_data(type, {std::ssize(filters), length}, 0, 2), filters});
  }
}

TEST_CASE("sampling: top-p cuts among many ties, and a large k is counted") {
  // Rounded to eighths, hundreds of tokens tie at the cut. With min-p the list may fall short of p.
  constexpr i64 length = 30000;
  const host_array normal = normal_data(dtype::float32, {length}, 0, 9);
  std::vector<double> logits;
  for (i64 i = 0; i < length; ++i) logits.push_back(std::round(8 * static_cast<double>(normal.value(i))) / 8);
  for (const filter_order order : {filter_order::standard, filter_order::temperature_last}) {
    sampling_batch batch = batch_of(dtype::float32, logits,
                                    {{.top_p = 0.3F, .u = 1},
                                     {.temperature = 0.8F, .top_p = 0.2F, .u = 0.4F},
                                     {.top_p = 0.9F, .min_p = 0.1F, .u = 0.6F},
                                     {.temperature = 0.8F, .top_k = 9000, .u = 0.7F},
                                     {.top_k = 9000, .min_p = 0.1F, .u = 0.2F}});
    batch.order = order;
    check_everywhere(batch);
  }
}

TEST_CASE("sampling: a lane whose bracket overflows the list is right alone") {
  // Where blocks can wait for each other, several then share each round that reads the lane.
  constexpr i64 length = 70001;
  const host_array normal = normal_data(dtype::float32, {length}, 0, 10);
  const std::vector<std::pair<double, request>> cases{{0, {.top_p = 0.95F, .u = 0.3F}},
                                                      {1e-3, {.top_p = 0.6F, .u = 0.9F}},
                                                      {1, {.top_k = 40000, .top_p = 0.9F, .u = 0.5F}}};
  for (const auto& [spread, asked] : cases) {
    std::vector<double> logits;
    for (i64 i = 0; i < length; ++i) logits.push_back(2 + spread * static_cast<double>(normal.value(i)));
    check_everywhere(batch_of(dtype::float32, logits, {asked}));
  }
}

TEST_CASE("sampling: a lane has several blocks in the draw only where they can wait, and would be idle") {
  on_known_devices([](const detail::device_profile& profile) {
    const auto draw_blocks = [&](i64 lanes) {
      return record(profile,
                    [&](const queue& q) {
                      sample(q, array<float>(q, {lanes, 151936}), 0.5, array<int>(q, {lanes, 1}),
                             {.top_p = 0.9});
                    })
          .launches.back()
          .grid.blocks;
    };
    CHECK((draw_blocks(1) > 1) == profile.has_forward_progress);
    CHECK(draw_blocks(256) == 256);
  });
}

TEST_CASE("sampling: a lane gives the same bits alone, with numbers for options, and as float") {
  on_each_row({tuning_row::miniature}, [](const target& on) {
    random_source random(3);
    for (const dtype type : logit_types) {
      const sampling_batch batch = random_batch(random, type, 20, 3001);
      const sampling_result together = run_sampling(on.q, batch);
      for (i64 lane = 0; lane < 20; ++lane) {
        const request& asked = batch.requests[static_cast<std::size_t>(lane)];
        const bool is_valid =
            !std::isnan(asked.temperature) && asked.top_p >= 0 && asked.min_p >= 0 && !std::isnan(asked.u);
        const sampling_batch alone{
            row_of(batch.logits, lane).converted(dtype::float32), {asked}, batch.order, batch.raw_logprobs};
        check_same_results(run_sampling(on.q, alone, is_valid),
                           {row_of(together.tokens, lane), row_of(together.logprobs, lane),
                            row_of(together.probabilities, lane)});
      }
    }
  });
}

TEST_CASE("sampling: any strides and any axis give the results of dense rows") {
  on_each_row({tuning_row::miniature}, [](const target& on) {
    random_source random(4);
    for (int round = 0; round < 12; ++round) {
      const dtype type = random.among(logit_types);
      const i64 length = random.between(1, 900);
      sampling_batch batch = random_batch(random, type, 6, length);
      // k follows the first axis alone, and p the second.
      const std::vector<int> ks{static_cast<int>(random.between(0, 9)), 200};
      const std::vector<float> ps{1, 0.3F, 0.9F};
      std::vector<float> us;
      for (std::size_t lane = 0; lane < 6; ++lane) {
        batch.requests[lane] = {.top_k = ks[lane / 3], .top_p = ps[lane % 3], .u = batch.requests[lane].u};
        us.push_back(batch.requests[lane].u);
      }
      const sampling_result wanted = run_sampling(on.q, batch);

      const dims shape{2, 3, length}, lanes{2, 3, 1};
      const auto place = [&](const dims& extents) { return random_placement(extents, random); };
      const auto input = [&](const host_array& values) {
        return guarded_view(on.q, values, place(values.shape()));
      };
      const auto output = [&](dtype of, const dims& extents) {
        return guarded_view(on.q, of, extents, place(extents));
      };
      const guarded_view logits = input(batch.logits.as(type, shape)), k = input({ks, {2, 1, 1}}),
                         p = input({ps, {1, 3, 1}}), u = input({us, lanes});
      const guarded_view tokens = output(dtype::int32, lanes), logprobs = output(dtype::float32, lanes),
                         wide = output(dtype::float32, shape), narrow = output(type, shape);
      const int axis = round % 3;
      const auto turned = [&](const guarded_view& operand) { return operand.view().transpose(axis, 2); };
      const sample_options options{.axis = axis,
                                   .top_k = turned(k),
                                   .top_p = turned(p),
                                   .order = batch.order,
                                   .raw_logprobs = batch.raw_logprobs};
      sample(on.q, turned(logits), turned(u), turned(tokens), turned(logprobs), options);
      sample_probabilities(on.q, turned(logits), turned(wide), options);
      sample_probabilities(on.q, turned(logits), turned(narrow), options);
      logits.check_untouched("logits");
      sample_probabilities(on.q, turned(logits), turned(logits), options);

      check_same("tokens", tokens.read(), wanted.tokens.converted(dtype::int32).as(dtype::int32, lanes));
      check_same("logprobs", logprobs.read(), wanted.logprobs.as(dtype::float32, lanes));
      check_same("out", wide.read(), wanted.probabilities.as(dtype::float32, shape));
      check_same("out in the logits' type", narrow.read(),
                 wanted.probabilities.converted(type).as(type, shape));
      check_same("out in place", logits.read(), narrow.read());
    }
  });
}

TEST_CASE("sampling: the frequencies of many draws follow the probabilities") {
  on_each_device([](const target& on) {
    constexpr i64 draws = 4000, length = 300;
    const device_array logits = to_device(on.q, normal_data(dtype::float32, {1, length}, 0, 5));
    const sample_options options{.temperature = 0.8, .top_k = 30, .top_p = 0.9};
    std::vector<int> steps(draws);
    std::iota(steps.begin(), steps.end(), 0);
    const array<float> uniforms(on.q, {draws, 1}), probabilities(on.q, {1, length});
    const array<int> tokens(on.q, {draws, 1});
    uniform(on.q, upload(on.q, std::vector{7}, {1}), upload(on.q, steps, {draws, 1}), uniforms);
    sample(on.q, logits.elements.broadcast_to({draws, length}), uniforms, tokens, options);
    sample_probabilities(on.q, logits.elements, probabilities, options);

    const std::vector<int> drawn = download(on.q, tokens);
    double chi_square = 0, kept = 0;
    int token = 0;
    for (const double probability : download(on.q, probabilities)) {
      const auto seen = static_cast<double>(std::ranges::count(drawn, token++));
      if (probability == 0) {
        CHECK(seen == 0);
        continue;
      }
      chi_square += std::pow(seen - draws * probability, 2) / (draws * probability);
      ++kept;
    }
    CHECK(kept > 10);
    CHECK(chi_square < kept + 4 * std::sqrt(2 * kept));
  });
}

TEST_CASE("sampling: a small k and no filter take two launches, whatever the batch") {
  on_known_devices([](const detail::device_profile& profile) {
    for (const i64 lanes : {1, 256}) {
      const auto launches = [&](const sample_options& options) {
        return record(profile,
                      [&](const queue& q) {
                        sample(q, array<float>(q, {lanes, 151936}), 0.5, array<int>(q, {lanes, 1}), options);
                      })
            .launches.size();
      };
      CHECK(launches({}) == 2);
      CHECK(launches({.top_k = 50, .top_p = 0.9}) == 2);
      CHECK(launches({.top_p = 0.9}) == 3);
    }
  });
}

TEST_CASE("sampling: each route is free of races" * doctest::test_suite("races")) {
  const std::vector<request> routes{{},
                                    {.top_k = 4, .top_p = 0.9F},
                                    {.top_k = 20},
                                    {.top_k = 300, .top_p = 0.9F},
                                    {.top_p = 0.8F},
                                    {.min_p = 0.05F}};
  on_affordable_rows([&](const target& on) {
    const i64 length = on.profile.row == tuning_row::miniature ? 1100 : 20000;
    check_sampling(on.q, {normal_data(dtype::float32, {std::ssize(routes), length}, 0, 8), routes});

    // Ties make top-k gather more than a few tokens, and then more than its list holds.
    for (const i64 ties : {i64{100}, length}) {
      std::vector<double> logits(static_cast<std::size_t>(length), 0);
      std::fill(logits.begin(), logits.begin() + ties, 1);
      for (i64 i = 0; i < length; i += 50) logits[static_cast<std::size_t>(i)] = 1;
      check_sampling(on.q, batch_of(dtype::float32, logits, {routes[1]}));
    }
  });
}

TEST_SUITE("large") {
  TEST_CASE("sampling: lanes of a large vocabulary give the same bits in a large batch") {
    on_each_gpu([](const target& on) {
      random_source random(6);
      constexpr i64 lanes = 12, copies = 25, length = 151936;
      for (const dtype type : {dtype::float32, dtype::bfloat16}) {
        const sampling_batch batch = random_batch(random, type, lanes, length);
        const sampling_result wanted = check_sampling(on.q, batch);
        const array<i64> tokens(on.q, {copies, lanes, 1});
        const array<float> logprobs(on.q, tokens.shape());
        sample(on.q, to_device(on.q, batch.logits).elements.broadcast_to({copies, lanes, length}),
               uniforms_of(on.q, batch), tokens, logprobs, options_of(on.q, batch));
        for (i64 copy = 0; copy < copies; ++copy) {
          check_same("tokens", to_host(on.q, tokens.slice(0, copy, copy + 1).reshape({lanes, 1})),
                     wanted.tokens);
          check_same("logprobs", to_host(on.q, logprobs.slice(0, copy, copy + 1).reshape({lanes, 1})),
                     wanted.logprobs);
        }
      }
    });
  }

  TEST_CASE("sampling: the weights of the longest lane do not overflow") {
    on_each_gpu([](const target& on) {
      constexpr int longest = 1 << 23;
      const array<int> tokens(on.q, {3, 1});
      sample(on.q, upload(on.q, std::vector{2.5F}).broadcast_to({3, longest}), 0.75, tokens,
             {.top_k = upload(on.q, std::vector{0, 0, 40}, {3, 1}),
              .top_p = upload(on.q, std::vector{1.0F, 0.5F, 1.0F}, {3, 1})});
      CHECK(download(on.q, tokens) == std::vector{longest / 4 * 3, longest / 8 * 3, 30});
    });
  }
}

}  // namespace lanesort::test
