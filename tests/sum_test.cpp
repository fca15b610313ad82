#include <cmath>
#include <limits>

#include "common/failure.hpp"
#include "tests/support/floats.hpp"
#include "tests/support/guarded.hpp"
#include "tests/support/huge.hpp"
#include "tests/support/recorder.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {
namespace {

dims summed_shape(dims shape, const dims& summed) {
  for (const i64 axis : summed) shape[static_cast<int>(axis)] = 1;
  return shape;
}

// Holds each sum to the documented bound.
void check_totals(const host_array& got, const host_array& data, const dims& summed) {
  dims spread = dense_strides(summed_shape(data.shape(), summed));
  for (const i64 axis : summed) spread[static_cast<int>(axis)] = 0;
  std::vector<expected> wanted(static_cast<std::size_t>(got.size()));
  const long double terms = static_cast<long double>(data.size()) / static_cast<long double>(wanted.size());
  const long double bound = (std::log2(terms) + 32) * epsilon_of(arithmetic_type(data.type()));
  for_each_offset(data.shape(), spread, [&](i64 index, i64 lane) {
    expected& total = wanted[static_cast<std::size_t>(lane)];
    const long double term = data.value(index);
    total.value += term;
    total.slack += bound * std::abs(term);
  });
  check_near(got, [&](i64 index) { return wanted[static_cast<std::size_t>(index)]; });
}

// Returns the sums.
host_array check_sum(const target& on, const host_array& data, const dims& summed, const placement& from,
                     const placement& to) {
  INFO(detail::describe(name_of(data.type()), " ", to_string(data.shape()), " with strides ",
                        to_string(from.strides), " over ", to_string(summed)));
  const dims shape = summed_shape(data.shape(), summed);
  const guarded_view x(on.q, data, from);
  const guarded_view out(on.q, data.type(), shape, to);
  sum(on.q, x.view(), out.view(), {.axis = summed});
  host_array got = out.read();
  check_totals(got, data, summed);
  return got;
}

host_array check_dense_sum(const target& on, const host_array& data, const dims& summed, i64 shift = 0) {
  return check_sum(on, data, summed, {dense_strides(data.shape()), shift},
                   dense_placement(summed_shape(data.shape(), summed)));
}

recording plan_of_sum(const target& on, dtype type, const dims& shape, const dims& strides, int axis) {
  return record(on.profile, [&](const queue& q) {
    sum(q, make_array(q, type, {12 * count_of(shape)}).elements.as_strided(shape, strides),
        make_array(q, sum_type(type), summed_shape(shape, {axis})).elements, {.axis = axis});
  });
}

}  // namespace

TEST_CASE("sum: along and across memory, wide and narrow, in several passes" * doctest::test_suite("races")) {
  on_miniature_rows([](const target& on) {
    for (const dims& shape : {dims{3, 2056}, dims{70, 24}, dims{37, 9}}) {
      for (const int axis : {0, 1}) check_dense_sum(on, normal_data(dtype::float16, shape, 0, 1), {axis});
    }
  });
}

TEST_CASE("sum: every type, every set of axes") {
  on_each_row([](const target& on) {
    for (const dtype type : computable_floats(on.profile)) {
      for (const dims& shape : {dims{5, 24, 256}, dims{67, 3, 129}, dims{1, 4099, 1}, dims{700, 2, 8}}) {
        const host_array data = normal_data(type, shape, 0.5, 2);
        for (const dims& summed :
             {dims{0}, dims{1}, dims{2}, dims{0, 1}, dims{0, 2}, dims{1, 2}, dims{0, 1, 2}}) {
          check_dense_sum(on, data, summed);
        }
      }
    }
  });
}

TEST_CASE("sum: long lanes that end within a vector") {
  on_each_row([](const target& on) {
    for (const dtype type : {dtype::bfloat16, dtype::float32}) {
      for (i64 length = 521; length < 528; ++length) {
        // Only the last elements are large, so that leaving one out exceeds any rounding.
        host_array data = normal_data(type, {3, length}, 0, 4);
        for (i64 i = 0; i < data.size(); ++i) {
          if (i % length >= length - 9) data.set_value(i, 1000);
        }
        check_sum(on, data, {1}, {{536, 1}, length % 2}, dense_placement({3, 1}));
        check_sum(on, data, {0, 1}, {{536, 1}, 0}, dense_placement({1, 1}));
      }
    }
  });
}

TEST_CASE("sum: rows that start anywhere within a vector" * doctest::test_suite("races")) {
  on_miniature_rows([](const target& on) {
    for (const dtype type : {dtype::bfloat16, dtype::float16}) {
      for (const dims& shape : {dims{9, 523}, dims{17, 129}}) {
        const int axis = 1;
        const host_array data = make_data(dtype::int8, shape, distribution::uniform, 2).converted(type);
        const dims totals = summed_shape(shape, {axis});
        const bool wide =
            plan_of_sum(on, type, shape, dense_strides(shape), axis).variants().at(0).values[0] != 0;
        CHECK(wide);
        const host_array aligned = check_dense_sum(on, data, {axis});
        check_same("sums", check_dense_sum(on, data, {axis}, 3), aligned);

        // A memory checker sees any load beyond an array that has no guard.
        const device_array exact = to_device(on.q, data), out = make_array(on.q, type, totals);
        sum(on.q, exact.elements, out.elements, {.axis = axis});
        check_same("sums", to_host(on.q, out.elements), aligned);

        // The first axis runs backwards, and rows have gaps between them.
        placement apart{dense_strides(shape), 1};
        apart.strides[0] = -apart.strides[0] - 2;
        check_sum(on, data, {axis}, apart, dense_placement(totals));
      }
    }
  });
}

TEST_CASE("sum: short lanes of every length, with one, two or four to a thread" *
          doctest::test_suite("races")) {
  on_miniature_rows([](const target& on) {
    detail::device_profile profile = on.profile;
    profile.compute_units = 2;
    const target small = with_profile(on, profile);
    std::set<int> lanes_of_thread;
    for (i64 length = 4; length <= 64; length += 1 + length / 9) {
      for (const int axis : {0, 1}) {
        if (axis == 1 && length > 16) continue;
        const dims shape = axis == 0 ? dims{length, 261} : dims{261, length};
        const recording plan = plan_of_sum(small, dtype::float16, shape, dense_strides(shape), axis);
        CHECK(plan.has("short_sum"));
        lanes_of_thread.insert(plan.variants().at(0).values[0]);

        const host_array data =
            make_data(dtype::int8, shape, distribution::uniform, 1).converted(dtype::float16);
        check_dense_sum(small, data, {axis});
        check_sum(small, data, {axis}, {{-shape[1], -1}}, {{-2, -2}});
      }
    }
    CHECK(lanes_of_thread == std::set{1, 2, 4});
  });
}

TEST_CASE("sum: totals that lie in another order than their lanes go through scratch") {
  on_miniature_rows([](const target& on) {
    for (const i64 length : {5, 70}) {
      const dims shape{37, length, 9}, totals{37, 1, 9}, turned{1, 37 * 9, 37};
      CHECK(plan_of_sum(on, dtype::float32, shape, turned, 1).has("copy"));
      CHECK_FALSE(plan_of_sum(on, dtype::float32, shape, dense_strides(shape), 1).has("copy"));
      const host_array data = normal_data(dtype::float32, shape, 0, 1);
      check_sum(on, data, {1}, {turned}, dense_placement(totals));
      check_sum(on, data, {1}, {{-1, 37 * 9, -37}}, {{-20, 0, 2}});
    }
  });
}

TEST_CASE("sum: one to three terms with gaps between their lanes") {
  on_each_row([](const target& on) {
    for (const i64 length : {1, 2, 3}) {
      const dims shape{301, length}, spaced{12, 4};
      CHECK(plan_of_sum(on, dtype::float32, shape, spaced, 1).has("short_sum"));
      CHECK(plan_of_sum(on, dtype::float32, shape, {1, 301}, 1).has("sum_few"));
      check_sum(on, normal_data(dtype::float32, shape, 0, 1), {1}, {spaced}, dense_placement({301, 1}));
    }
  });
}

TEST_CASE("sum: lanes whose terms lie a sector apart") {
  on_each_row([](const target& on) {
    for (const i64 length : {17, 23, 70, 1000}) {
      const dims shape{37, length};
      check_sum(on, normal_data(dtype::float32, shape, 0, 1), {1}, {{9 * length, 9}},
                dense_placement({37, 1}));
    }
  });
}

TEST_CASE("sum: lanes that a broadcast repeats are added up once") {
  on_miniature_rows([](const target& on) {
    const dims shape{6, 70, 5, 3}, totals{6, 1, 5, 3}, repeating{0, 5, 1, 0};
    CHECK(plan_of_sum(on, dtype::float32, shape, repeating, 1).has("copy"));

    const host_array distinct = normal_data(dtype::float32, {350}, 0, 1);
    host_array data(dtype::float32, shape);
    for_each_offset(shape, repeating, [&](i64 index, i64 from) { data.copy_element(index, distinct, from); });
    const device_array x = to_device(on.q, distinct);
    for (const placement& to : {dense_placement(totals), placement{{-1, 0, 7, 40}}}) {
      const guarded_view out(on.q, dtype::float32, totals, to);
      sum(on.q, x.elements.as_strided(shape, repeating), out.view(), {.axis = 1});
      check_totals(out.read(), data, {1});
    }
  });
}

TEST_CASE("sum: lanes that repeat one element, short and long") {
  on_each_row([](const target& on) {
    const host_array distinct = normal_data(dtype::float32, {40 * 9}, 0, 1);
    const device_array x = to_device(on.q, distinct);
    for (const i64 length : {63, 64, 3001}) {
      for (const i64 step : {1, 9}) {
        const dims shape{length, 40}, repeating{0, step};
        host_array data(dtype::float32, shape);
        for_each_offset(shape, repeating,
                        [&](i64 index, i64 from) { data.copy_element(index, distinct, from); });
        const guarded_view out(on.q, dtype::float32, {1, 40}, dense_placement({1, 40}));
        sum(on.q, x.elements.as_strided(shape, repeating), out.view(), {.axis = 0});
        check_totals(out.read(), data, {0});
      }
    }
  });
}

TEST_CASE("sum: blocks that take whole lanes are small enough to all run at once") {
  const detail::device_profile& h100 = known_devices().front().profile;
  for (const dims& shape : {dims{342, 23184}, dims{273, 26904}, dims{400, 4096}}) {
    const recording plan = record(h100, [&](const queue& q) {
      sum(q, array<half>(q, shape), array<half>(q, summed_shape(shape, {0})), {.axis = 0});
    });
    REQUIRE(plan.launches.size() == 1);
    CHECK(plan.launches[0].grid.blocks * plan.launches[0].grid.threads <= 1024 * h100.compute_units);
  }
}

TEST_CASE("sum: random shapes, strides and axes") {
  on_each_row([](const target& on) {
    for (u64 seed = 0; seed < 160; ++seed) {
      random_source random(seed);
      const dims shape = random_shape(random, 1 + static_cast<int>(seed % max_rank), 20000);
      dims summed;
      for (int axis = 0; axis < shape.size(); ++axis) {
        if (random.one_in(2) || (summed.empty() && axis + 1 == shape.size())) summed.push_back(axis);
      }
      check_sum(on, normal_data(random.among(computable_floats(on.profile)), shape, 0, seed), summed,
                random_placement(shape, random), random_placement(summed_shape(shape, summed), random));
    }
  });
}

TEST_CASE("sum: the bits depend neither on the run nor on the address") {
  on_each_row([](const target& on) {
    for (const dtype type : {dtype::float16, dtype::float32}) {
      const host_array data = normal_data(type, {520, 264}, 0, 3);
      for (const int axis : {0, 1}) {
        const host_array aligned = check_dense_sum(on, data, {axis});
        for (const i64 shift : {0, 1, 6}) {
          check_same("sums", check_dense_sum(on, data, {axis}, shift), aligned);
        }
      }
    }
  });
}

TEST_CASE("sum: a million values with a large mean") {
  on_each_row([](const target& on) {
    const host_array data = normal_data(dtype::float32, {1 << 18, 4}, 10000, 4);
    check_dense_sum(on, data, {0});
    check_dense_sum(on, data, {0, 1});
  });
}

TEST_CASE("sum: tens of millions of values with a large mean" * doctest::test_suite("large")) {
  on_each_gpu([](const target& on) {
    const host_array data = normal_data(dtype::float32, {10'000'000, 4}, 10000, 5);
    check_dense_sum(on, data, {0});
    check_dense_sum(on, data, {0, 1});
  });
}

TEST_CASE("sum: more than 2^32 terms" * doctest::test_suite("large")) {
  on_each_gpu([](const target& on) {
    const array<bfloat16> x(on.q, {i64{5} << 30});
    const array<bfloat16> out(on.q, {1});
    copy(on.q, upload(on.q, std::vector{bfloat16(1)}), x);
    copy(on.q, upload(on.q, std::vector{bfloat16(0x1p30F)}), x.slice(0, -1, x.size()));
    sum(on.q, x, out);
    CHECK(download(on.q, out)[0] == 6 * 0x1p30F);
  });
}

LANESORT_HUGE_TEST("sum: more than 2^32 terms across lanes, along and across memory") {
  on_each_gpu([](const target& on) {
    for (const dims& shape : {dims{33, 3001}, dims{40, 3000}}) {
      const host_array pattern = normal_data(dtype::float16, shape, 0, 1);
      const device_array x = repeat(on.q, pattern, repeats_of(shape));
      for (const int axis : {0, 1}) {
        const device_array out =
            make_repeats(on.q, pattern.type(), repeats_of(shape), summed_shape(shape, {axis}));
        sum(on.q, x.elements, out.elements, {.axis = axis + 1});
        for_some_repeats(on.q, out.elements,
                         [&](const host_array& got) { check_totals(got, pattern, {axis}); });
      }
    }
  });
}

// Lane i is terms i and i + 1. They are small integers, so the sums are exact.
LANESORT_HUGE_TEST("sum: more than 2^32 lanes") {
  on_each_gpu([](const target& on) {
    const host_array pattern =
        make_data(dtype::uint8, {period}, distribution::uniform, 1).converted(dtype::float16);
    const device_array all = repeat(on.q, pattern, repeats_of({period}));
    const i64 lanes = all.elements.size() - 1;
    const device_array out = make_array(on.q, pattern.type(), {lanes, 1});
    sum(on.q, all.elements.as_strided({lanes, 2}, {1, 1}), out.elements);
    check_samples(on.q, out.elements, [&](i64 i) {
      return bits_of(pattern.type(),
                     static_cast<double>(pattern.value(i % period) + pattern.value((i + 1) % period)));
    });
  });
}

TEST_CASE("sum: empty axes, rank 0, a broadcast input and infinities") {
  on_each_device([](const target& on) {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    const array<float> three = upload(on.q, std::vector<float>{1, 2, 3}, {3, 1});
    const array<float> out(on.q, {3, 1});
    sum(on.q, three.broadcast_to({3, 1000}), out);
    CHECK(download(on.q, out) == std::vector<float>{1000, 2000, 3000});
    sum(on.q, array<float>(on.q, {3, 0}), out);
    CHECK(download(on.q, out) == std::vector<float>{0, 0, 0});
    sum(on.q, array<float>(on.q, {0, 5}), array<float>(on.q, {0, 1}));

    const array<float> scalar(on.q, {});
    sum(on.q, three.as_strided({}, {}, 2), scalar, {.axis = all_axes});
    CHECK(download(on.q, scalar) == std::vector<float>{3});

    sum(on.q, upload(on.q, std::vector<float>{infinity, 1, 1, -infinity, infinity, -infinity}, {3, 2}), out);
    const std::vector<float> got = download(on.q, out);
    CHECK(got[0] == infinity);
    CHECK(got[1] == -infinity);
    CHECK(std::isnan(got[2]));
  });
}

TEST_CASE("sum: plans fit every known device, and scratch is a small share of the input") {
  on_known_devices([](const detail::device_profile& profile) {
    for (const dims& shape : {dims{8192, 8192}, dims{1, 1 << 28}, dims{1 << 24, 5}, dims{4097, 4097}}) {
      for (const int axis : {0, 1}) {
        const recording plan = record(profile, [&](const queue& q) {
          sum(q, array<half>(q, shape), array<half>(q, summed_shape(shape, {axis})), {.axis = axis});
        });
        CHECK(plan.launches.size() <= 4);
        CHECK(plan.scratch_bytes <= count_of(shape) / 16);
      }
    }
  });
}

TEST_CASE("sum: integers and bools add up in 64 bits") {
  on_affordable_rows([](const target& on) {
    random_source random(1);
    for (const dtype type : affordable_types(on, {dtype::boolean, dtype::int8, dtype::int32})) {
      if (is_float(type)) continue;
      for (const std::pair<dims, int>& each : {std::pair{dims{3, 9008}, 1},
                                               {dims{1, 9021}, 1},
                                               {dims{700, 48}, 0},
                                               {dims{67, 129}, 0},
                                               {dims{7, 1031}, 1},
                                               {dims{15, 135}, 0},
                                               {dims{3, 9001}, 0},
                                               {dims{9001, 7}, 1},
                                               {dims{2, 0}, 1}}) {
        const dims& shape = each.first;
        const int axis = each.second;
        INFO(name_of(type), " ", to_string(shape));
        const host_array data = make_data(type, shape, distribution::special, 1);
        const dims totals = summed_shape(shape, {axis});
        const guarded_view x(on.q, data,
                             shape[0] == 67 ? random_placement(shape, random) : dense_placement(shape));
        const guarded_view out(on.q, sum_type(type), totals, random_placement(totals, random));
        sum(on.q, x.view(), out.view(), {.axis = axis});

        host_array wanted(sum_type(type), totals);
        for_each_offset(shape, axis == 0 ? dims{0, 1} : dims{1, 0}, [&](i64 index, i64 lane) {
          const long double term = data.value(index);
          wanted.set_bits(lane, wanted.bits(lane) + (term < 0 ? static_cast<u64>(static_cast<i64>(term))
                                                              : static_cast<u64>(term)));
        });
        check_same("out", out.read(), wanted);
      }
    }
  });
}

TEST_CASE("sum: a long lane of the largest 16-bit integers does not overflow") {
  on_each_row([](const target& on) {
    const i64 length = i64{1} << 22;
    const array<std::uint64_t> total(on.q, {1});
    sum(on.q, upload(on.q, std::vector<std::uint16_t>(length, 0xFFFF)), total);
    CHECK(download(on.q, total)[0] == 0xFFFF * length);
  });
}

TEST_CASE("sum: refusals") {
  on_each_device([](const target& on) {
    const array<float> x(on.q, {2, 3});
    const array<float> out(on.q, {2, 1});
    const array<int> integers(on.q, {2, 1});
    check_refusal({"sum: ", "[2, 1]", "[2, 3]", "[1, 3]"}, [&] { sum(on.q, x, out, {.axis = 0}); });
    check_refusal({"sum: ", "axis 2"}, [&] { sum(on.q, x, out, {.axis = 2}); });
    check_refusal({"sum: ", "twice"}, [&] { sum(on.q, x, out, {.axis = {1, -1}}); });
    check_refusal({"sum: ", "overlaps x"}, [&] { sum(on.q, x, x.slice(1, 0, 1)); });
    check_refusal({"sum: ", "int32", "int64"}, [&] { sum(on.q, any_view(integers), any_view(integers)); });
    check_refusal({"sum: ", "int32", "float32"}, [&] { sum(on.q, any_view(x), any_view(integers)); });
  });
}

}  // namespace lanesort::test
