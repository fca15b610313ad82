#include <cmath>

#include "common/failure.hpp"
#include "tests/support/floats.hpp"
#include "tests/support/guarded.hpp"
#include "tests/support/huge.hpp"
#include "tests/support/recorder.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {
namespace {

// The textbook's two passes, in long double. `scale` and `bias` are null together.
void check_normalized(const host_array& got, const host_array& x, const host_array* scale,
                      const host_array* bias, const group_norm_options& options, int roundings = 32) {
  const int axis = (options.channel_axis + x.shape().size()) % x.shape().size();
  const i64 channels = x.shape()[axis];
  const i64 channel_stride = dense_strides(x.shape())[axis];
  const i64 sample_size = x.size() / x.shape()[0];
  const auto channel_of = [&](i64 i) { return i / channel_stride % channels; };
  const auto group_of = [&](i64 i) {
    return static_cast<std::size_t>(i / sample_size * options.groups +
                                    channel_of(i) / (channels / options.groups));
  };
  const long double count = static_cast<long double>(sample_size) / options.groups;
  std::vector<long double> mean(static_cast<std::size_t>(x.shape()[0] * options.groups));
  std::vector<long double> variance = mean;
  std::vector<long double> deviations(static_cast<std::size_t>(x.size()));
  std::vector<std::size_t> groups(deviations.size());
  in_parallel(x.size(), [&](i64 begin, i64 end) {
    for (i64 i = begin; i < end; ++i) {
      deviations[static_cast<std::size_t>(i)] = x.value(i);
      groups[static_cast<std::size_t>(i)] = group_of(i);
    }
  });
  std::vector<long double> origin = mean;  // a first estimate of it, so that the rest keeps more digits
  for (std::size_t i = 0; i < groups.size(); ++i) origin[groups[i]] += deviations[i] / count;
  for (std::size_t i = 0; i < groups.size(); ++i) deviations[i] -= origin[groups[i]];
  for (std::size_t i = 0; i < groups.size(); ++i) mean[groups[i]] += deviations[i];
  for (long double& each : mean) each /= count;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    deviations[i] -= mean[groups[i]];
    variance[groups[i]] += deviations[i] * deviations[i] / count;
  }

  const long double epsilon = epsilon_of(arithmetic_type(x.type()));
  check_near(got, [&](i64 i) {
    const auto at = static_cast<std::size_t>(i);
    const long double standard =
        deviations[at] == 0 ? 0 : deviations[at] / std::sqrt(variance[groups[at]] + options.epsilon);
    const long double factor = scale != nullptr ? scale->value(channel_of(i)) : 1;
    const long double y = standard * factor + (bias != nullptr ? bias->value(channel_of(i)) : 0);
    return expected{options.silu ? y / (1 + std::exp(-y)) : y,
                    roundings * epsilon * ((std::abs(standard) + 1) * std::abs(factor) + std::abs(y))};
  });
}

host_array check_group_norm(const target& on, const host_array& data, const group_norm_options& options,
                            bool affine, const placement& from, const placement& to) {
  INFO(detail::describe(name_of(data.type()), " ", to_string(data.shape()), " with strides ",
                        to_string(from.strides), " to ", to_string(to.strides), ", channel axis ",
                        options.channel_axis, ", ", options.groups, " groups"));
  const dims per_channel{data.shape()[(options.channel_axis + data.shape().size()) % data.shape().size()]};
  const host_array scale = normal_data(data.type(), per_channel, 1, 1);
  const host_array bias = normal_data(data.type(), per_channel, 0, 2);
  const guarded_view x(on.q, data, from);
  const guarded_view out(on.q, data.type(), data.shape(), to);
  if (affine) {
    group_norm(on.q, x.view(), guarded_view(on.q, scale, {{2}, 1}).view(),
               guarded_view(on.q, bias, {{-1}}).view(), out.view(), options);
  } else {
    group_norm(on.q, x.view(), out.view(), options);
  }
  host_array got = out.read();
  check_normalized(got, data, affine ? &scale : nullptr, affine ? &bias : nullptr, options);
  return got;
}

host_array check_dense(const target& on, const host_array& data, const group_norm_options& options,
                       bool affine = true, i64 shift = 0) {
  return check_group_norm(on, data, options, affine, {dense_strides(data.shape()), shift},
                          {dense_strides(data.shape()), 2 * shift});
}

}  // namespace

TEST_CASE("group_norm: channels first and last, wide and narrow" * doctest::test_suite("races")) {
  on_miniature_rows([](const target& on) {
    for (const dims& shape : {dims{2, 8, 168}, dims{1, 6, 22}}) {
      for (const int axis : {1, -1}) {
        check_dense(on, normal_data(dtype::float32, shape, 3, 1),
                    {.groups = 2, .channel_axis = axis, .silu = true});
      }
    }
  });
}

TEST_CASE("group_norm: whole groups, parts and folds, each with and without a copy first" *
          doctest::test_suite("races")) {
  struct method {
    dims shape;
    int channel_axis;
    i64 groups;
    dims strides;
    std::vector<std::string> stems;
  };
  const std::string team = "normalize_groups";
  const std::vector<method> methods{
      {{9, 6, 3, 3}, 1, 2, {54, 9, 3, 1}, {team}},
      {{9, 5, 12}, 2, 4, {60, 12, 1}, {team}},
      {{9, 3, 16}, 2, 2, {48, 16, 1}, {team}},
      {{2, 4, 3, 2, 5}, 1, 2, {1, 30, 2, 120, 6}, {team}},
      {{1, 2, 901}, 1, 2, {1802, 901, 1}, {team, team}},
      {{1, 201, 6}, 2, 2, {1206, 6, 1}, {team, team}},
      {{9, 4, 11}, 1, 2, {1, 99, 9}, {"copy", team}},
      {{9, 4, 33}, 1, 2, {1056, 264, 8}, {"copy", team}},
      {{1, 2, 3200}, 1, 2, {6400, 3200, 1}, {"measure_moments", "merge_moments", "normalize"}},
      {{1, 601, 4}, 2, 2, {2404, 4, 1}, {"measure_moments", "merge_moments", "normalize"}},
      {{1, 2, 1601}, 1, 2, {3202, 1, 2}, {"copy", "measure_moments", "merge_moments", "normalize"}}};
  on_miniature_rows([&](const target& own) {
    detail::device_profile profile = own.profile;
    profile.compute_units = 4;
    const target on = with_profile(own, profile);
    for (const method& each : methods) {
      INFO(to_string(each.shape));
      const group_norm_options options{.groups = each.groups, .channel_axis = each.channel_axis};
      const recording plan = record(profile, [&](const queue& q) {
        const array<float> x(q, {8 * count_of(each.shape)}), out(q, each.shape);
        group_norm(q, x.as_strided(each.shape, each.strides), out, options);
      });
      std::vector<std::string> stems;
      for (const recorded_launch& launch : plan.launches) {
        const std::string stem = launch.variant.source->stem;
        if (stem == team || stems.empty() || stems.back() != stem) stems.push_back(stem);
      }
      CHECK(stems == each.stems);
      check_group_norm(on, normal_data(dtype::float32, each.shape, 3, 1), options, true, {each.strides},
                       dense_placement(each.shape));
    }
  });
}

TEST_CASE("group_norm: every type, with and without scale, bias and SiLU") {
  on_each_row([](const target& on) {
    for (const dtype type : computable_floats(on.profile)) {
      int variant = 0;
      for (const dims& shape :
           {dims{2, 40, 16, 40}, dims{3, 12, 7, 28}, dims{1, 4, 2001, 4}, dims{33, 24}, dims{2, 1000}}) {
        const host_array data = normal_data(type, shape, 5, 2);
        for (const int axis : {1, -1}) {
          for (const i64 groups : {1, 4}) {
            ++variant;
            check_dense(on, data,
                        {.groups = groups, .epsilon = 1e-3, .channel_axis = axis, .silu = variant % 3 == 0},
                        variant % 5 > 1);
          }
        }
      }
    }
  });
}

TEST_CASE("group_norm: a scale alone has a bias of 0") {
  on_miniature_rows([](const target& on) {
    for (const dtype type : computable_floats(on.profile)) {
      const host_array data = normal_data(type, {2, 6, 22}, 3, 1), scale = normal_data(type, {6}, 1, 2);
      const host_array zeros(type, {6});
      const guarded_view x(on.q, data, dense_placement(data.shape()));
      const guarded_view dirty_scratch(on.q, dtype::bytes1, {1 << 16}, {{1}});
      on.q.set_scratch(view<std::byte>(dirty_scratch.view()));
      group_norm(on.q, x.view(), guarded_view(on.q, scale, {{-1}}).view(), x.view(), {.groups = 2});
      on.q.set_scratch({});
      check_normalized(x.read(), data, &scale, &zeros, {.groups = 2});
    }
  });
}

TEST_CASE("group_norm: random shapes and strides, of ranks 2 to 16") {
  on_each_row([](const target& on) {
    for (u64 seed = 0; seed < 120; ++seed) {
      random_source random(seed);
      const dims shape = random_shape(random, 2 + static_cast<int>(seed % (max_rank - 1)), 8000);
      const auto axis = static_cast<int>(random.between(1, shape.size() - 1));
      i64 groups = random.between(1, shape[axis]);
      while (shape[axis] % groups != 0) --groups;
      const placement from = random_placement(shape, random);
      check_group_norm(on, normal_data(random.among(computable_floats(on.profile)), shape, 2, seed),
                       {.groups = groups, .channel_axis = axis, .silu = random.one_in(2)}, random.one_in(2),
                       from, random.one_in(2) ? from : random_placement(shape, random));
    }
  });
}

TEST_CASE("group_norm: in place, and at odd addresses, gives the same bits") {
  on_each_row([](const target& on) {
    const host_array data = normal_data(dtype::float16, {2, 16, 24, 16}, 1, 3);
    for (const int axis : {1, -1}) {
      const group_norm_options options{.groups = 4, .channel_axis = axis};
      const host_array aligned = check_dense(on, data, options, false);
      for (const i64 shift : {1, 4, 7}) {
        check_same("shifted", check_dense(on, data, options, false, shift), aligned);
      }
      const guarded_view x(on.q, data, dense_placement(data.shape()));
      group_norm(on.q, x.view(), x.view(), options);
      check_same("in place", x.read(), aligned);
    }
  });
}

TEST_CASE("group_norm: a large mean cancels nothing, and each sample stands alone") {
  on_each_row([](const target& on) {
    const auto x =
        upload(on.q, std::vector<float>{10000, 10001, 10002, 10003, 7e20F, 7e20F, 7e20F, 7e20F, 3, 2, 1, 0},
               {3, 2, 2});
    group_norm(on.q, x, x, {.groups = 1});
    const std::vector<float> got = download(on.q, x);
    const std::array wanted{-1.34164, -0.44721, 0.44721, 1.34164};
    for (std::size_t i = 0; i < 4; ++i) {
      CHECK(std::abs(got[i] - wanted[i]) < 1e-5);
      CHECK(got[4 + i] == 0);
      CHECK(std::abs(got[8 + i] + wanted[i]) < 1e-5);
    }

    host_array data = normal_data(dtype::float32, {1, 4, 20000, 4}, 1e6, 4);
    for (const int axis : {1, -1}) check_dense(on, data, {.groups = 2, .channel_axis = axis});
    data.set_value(0, 0);  // An outlier where a shifted sum of squares would take its pivot.
    for (const int axis : {1, -1}) check_dense(on, data, {.groups = 2, .channel_axis = axis});
  });
}

TEST_CASE("group_norm: no square overflows or vanishes, and a constant group needs no epsilon") {
  on_each_device_and_miniature([](const target& on) {
    const auto scores = [&](float first, float second, double epsilon) {
      const auto x = upload(on.q, std::vector{first, second}, {1, 2});
      group_norm(on.q, x, x, {.groups = 1, .epsilon = epsilon});
      return download(on.q, x);
    };
    const auto are_near = [](const std::vector<float>& got, double wanted) {
      return std::abs(got[0] / wanted - 1) < 1e-6 && std::abs(got[1] / wanted + 1) < 1e-6;
    };
    for (const float large : {1e19F, 3e38F}) CHECK(are_near(scores(large, -large, 1e-5), 1));
    CHECK(are_near(scores(1e-25F, -1e-25F, 0), 1));
    CHECK(are_near(scores(1e-25F, -1e-25F, 1e-50), std::sqrt(0.5)));
    CHECK(are_near(scores(1e-25F, -1e-25F, 1e-4), 1e-23));
    CHECK(are_near(scores(3e38F, -3e38F, 27e76), 0.5));
    for (const double epsilon : {0.0, 1e-50, 1e-5}) {
      for (const float same : {0.0F, 2.0F, 3e38F})
        CHECK(scores(same, same, epsilon) == std::vector{0.0F, 0.0F});
    }
    for (const float bad : {INFINITY, NAN}) CHECK(std::isnan(scores(1, bad, 1e-5)[0]));
  });
}

TEST_CASE("group_norm: numbers of any magnitude, alike or mixed within a group") {
  on_each_row([](const target& on) {
    for (const dtype type : computable_floats(on.profile)) {
      const int most = type == dtype::float64 ? 1021 : type == dtype::float16 ? 13 : 125;
      for (u64 seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        random_source random(seed);
        host_array data =
            normal_data(type, {3, 4, seed % 4 == 0 ? 2101 : 200, 8}, seed % 2 == 0 ? 0 : 1, seed);
        // Each sample has its own magnitude. Within it that stays, climbs, or has rare outliers.
        const i64 sample = data.size() / 3;
        const std::array<i64, 3> exponents{most, -most + 26 * (type == dtype::float16 ? 0 : 1),
                                           random.between(-most / 2, most)};
        for (i64 i = 0; i < data.size(); ++i) {
          const i64 drop = seed % 3 == 0   ? 0
                           : seed % 3 == 1 ? (sample - 1 - i % sample) * most / sample
                           : i % 97 == 5   ? 0
                                           : most;
          const auto exponent =
              static_cast<int>(exponents.begin()[i / sample] - (i / sample == 1 ? -drop : drop));
          data.set_value(i, std::ldexp(static_cast<double>(data.value(i)), exponent));
        }
        const group_norm_options options{
            .groups = 2, .epsilon = seed < 6 ? 0 : 1e-5, .channel_axis = seed % 4 < 2 ? 1 : -1};
        const device_array x = to_device(on.q, data);
        group_norm(on.q, x.elements, x.elements, options);
        // A thread's run of up to 64 numbers loses that factor where its first one dwarfs the others.
        check_normalized(to_host(on.q, x.elements), data, nullptr, nullptr, options,
                         seed % 3 == 0 ? 32 : 8 * 64);
      }
    }
  });
}

TEST_CASE("group_norm: groups of tens of millions with a large mean" * doctest::test_suite("large")) {
  on_each_gpu([](const target& on) {
    const host_array data = normal_data(dtype::float32, {1, 4, 1'250'000, 4}, 10000, 5);
    for (const int axis : {1, -1}) check_dense(on, data, {.groups = 1, .channel_axis = axis});
  });
}

LANESORT_HUGE_TEST("group_norm: more than 2^32 elements across samples") {
  on_each_gpu([](const target& on) {
    const host_array pattern = normal_data(dtype::float16, {3, 8, 125, 24}, 2, 1);
    for (const int axis : {1, -1}) {
      const group_norm_options options{.groups = 4, .channel_axis = axis};
      const device_array all = repeat(on.q, pattern, repeats_of(pattern.shape()));
      const any_view x = all.elements.reshape({-1, 8, 125, 24});
      group_norm(on.q, x, x, options);
      for_some_repeats(on.q, all.elements, [&](const host_array& got) {
        check_normalized(got, pattern, nullptr, nullptr, options);
      });
    }
  });
}

// Each fifth repeats a pattern of its own. The last has another mean, and lies past element 2^32.
LANESORT_HUGE_TEST("group_norm: more than 2^32 elements in one group") {
  on_each_gpu([](const target& on) {
    constexpr i64 width = 1000;
    host_array pattern = normal_data(dtype::float16, {1, 5, 1, width}, 0, 1);
    for (i64 i = 4 * width; i < pattern.size(); ++i)
      pattern.set_value(i, static_cast<double>(pattern.value(i) + 10));
    const device_array x = make_array(on.q, pattern.type(), {1, 5, repeats_of({4, width}), width});
    for (const int axis : {1, -1}) {
      const group_norm_options options{.groups = 1, .channel_axis = axis};
      copy(on.q, to_device(on.q, pattern).elements, x.elements);
      group_norm(on.q, x.elements, x.elements, options);
      for_some_repeats(on.q, x.elements.transpose(0, 2), [&](const host_array& got) {
        check_normalized(got, pattern, nullptr, nullptr, options);
      });
    }
  });
}

TEST_CASE("group_norm: plans fit every known device") {
  on_known_devices([](const detail::device_profile& profile) {
    for (const int axis : {1, -1}) {
      const recording plan = record(profile, [&](const queue& q) {
        const array<half> x(q, {2, 320, 128, 320});
        group_norm(q, x, x, {.groups = 32, .channel_axis = axis});
      });
      CHECK(plan.launches.size() <= 4);
    }
  });
}

TEST_CASE("group_norm: nothing to do, and refusals") {
  on_each_device([](const target& on) {
    const array<float> none(on.q, {0, 6, 2});
    group_norm(on.q, none, none, {.groups = 3});

    const array<float> x(on.q, {2, 6, 2});
    const array<float> six(on.q, {6});
    check_refusal({"group_norm: ", "4 groups", "6 channels", "[2, 6, 2]"},
                  [&] { group_norm(on.q, x, x, {.groups = 4}); });
    check_refusal({"group_norm: ", "0 groups"}, [&] { group_norm(on.q, x, x, {}); });
    check_refusal({"group_norm: ", "batch axis"},
                  [&] { group_norm(on.q, x, x, {.groups = 1, .channel_axis = -3}); });
    check_refusal({"group_norm: ", "axis 3"},
                  [&] { group_norm(on.q, x, x, {.groups = 1, .channel_axis = 3}); });
    check_refusal({"group_norm: ", "epsilon is -1"},
                  [&] { group_norm(on.q, x, x, {.groups = 1, .epsilon = -1}); });
    check_refusal({"group_norm: ", "[6]", "channel axis"},
                  [&] { group_norm(on.q, six, six, {.groups = 1}); });
    check_refusal({"group_norm: ", "[0, 6, 2]", "[2, 6, 2]"},
                  [&] { group_norm(on.q, x, none, {.groups = 1}); });
    check_refusal({"group_norm: ", "bias has shape [5]", "6 channels"},
                  [&] { group_norm(on.q, x, six, six.slice(0, 0, 5), x, {.groups = 1}); });
    check_refusal({"group_norm: ", "overlaps x"}, [&] { group_norm(on.q, x, x.flip(1), {.groups = 1}); });
  });
}

}  // namespace lanesort::test
