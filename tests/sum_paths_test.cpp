// The paths of `sum` that only some lengths and layouts reach.

#include <set>

#include "common/failure.hpp"
#include "tests/sum_check.hpp"
#include "tests/support/floats.hpp"

namespace lanesort::test {

TEST_CASE("sum: along and across memory, wide and narrow, in several passes" * doctest::test_suite("races")) {
  on_miniature_rows([](const target& on) {
    for (const dims& shape : {dims{3, 2056}, dims{70, 24}, dims{37, 9}}) {
      for (const int axis : {0, 1}) check_dense_sum(on, normal_data(dtype::float16, shape, 0, 1), {axis});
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

}  // namespace lanesort::test
