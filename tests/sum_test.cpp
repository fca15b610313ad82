#include <cmath>
#include <limits>

#include "common/failure.hpp"
#include "tests/sum_check.hpp"
#include "tests/support/floats.hpp"
#include "tests/support/guarded.hpp"
#include "tests/support/huge.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {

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
