// The launches that elementwise calls choose. Nothing here runs on a device.

#include "tests/support/recorder.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {

TEST_CASE("elementwise: plans fit every known device, and take no scratch") {
  on_known_devices([](const detail::device_profile& profile) {
    for (const dtype type : {dtype::uint8, dtype::float16, dtype::float32, dtype::int64}) {
      for (const dims& shape : {dims{8192, 8192}, dims{3, 1 << 20}, dims{1 << 20, 2}, dims{1001, 999}}) {
        const recording plan = record(profile, [&](const queue& q) {
          const any_view turned = make_array(q, type, {shape[1], shape[0]}).elements.transpose(0, 1);
          add(q, turned, turned, make_array(q, type, shape).elements);
        });
        CHECK(plan.launches.size() == 1);
        if (shape[0] > 3 && shape[1] > 3) CHECK(plan.launches[0].grid.shared_bytes > 0);
        CHECK(plan.scratch_bytes == 0);
      }
    }
  });
}

TEST_CASE(
    "elementwise: a transposed input is read in place if a few rows of the output use its cache lines up") {
  const auto is_tiled = [](i64 row) {
    const recording plan = record(known_devices().front().profile, [&](const queue& q) {
      const any_view turned = make_array(q, dtype::float32, {row, 1 << 16}).elements.transpose(0, 1);
      add(q, turned, turned, make_array(q, dtype::float32, turned.shape()).elements);
    });
    return plan.launches.at(0).grid.shared_bytes > 0;
  };
  CHECK_FALSE(is_tiled(4));
  CHECK_FALSE(is_tiled(8));
  CHECK(is_tiled(256));
}

TEST_CASE("elementwise: vectors are gathered from near elements, but not from far ones") {
  const auto is_wide = [](i64 step) {
    const recording plan = record(known_devices().front().profile, [&](const queue& q) {
      const array<std::uint8_t> x(q, {1 << 20, step}), out(q, {1 << 20, 1});
      add(q, x.slice(1, 0, 1), x.slice(1, 1, 2), out);
    });
    return plan.launches.at(0).variant.values[0] != 0;
  };
  CHECK(is_wide(2));
  CHECK_FALSE(is_wide(8));
}

TEST_CASE("elementwise: no tile is taken that would write pieces of two elements") {
  const recording plan = record(known_devices().front().profile, [](const queue& q) {
    const dims shape{25959, 78, 6, 2};
    const array<std::int16_t> a(q, shape), b(q, shape), out(q, shape);
    add(q, a.as_strided(shape, {6, 311508, 1, 155754}), b.as_strided(shape, {78, 1, 2024802, 12148812}), out);
  });
  CHECK(plan.launches.at(0).grid.shared_bytes == 0);
}

}  // namespace lanesort::test
