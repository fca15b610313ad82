#include <cstdint>
#include <vector>

#include "tests/support/guarded.hpp"
#include "tests/support/huge.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/scan_reference.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {
namespace {

// Some are just out of range, and some far.
host_array make_indices(const dims& shape, i64 length, random_source& random) {
  host_array indices(random.one_in(2) ? dtype::int32 : dtype::int64, shape);
  for (i64 i = 0; i < indices.size(); ++i) {
    indices.set_bits(i,
                     random.one_in(20) ? random.bits() << 31 : static_cast<u64>(random.between(-1, length)));
  }
  return indices;
}

}  // namespace

TEST_CASE("gather: top-k's padding never becomes a real element" * doctest::test_suite("races")) {
  on_each_device([](const target& on) {
    const auto ids = upload(on.q, std::vector{40, 41, 42}, {3});
    const auto indices = upload(on.q, std::vector<std::int64_t>{2, -1, 0, 3, i64{1} << 32}, {5});
    const array<int> out(on.q, {5});
    gather(on.q, ids, indices, out);
    CHECK(download(on.q, out) == std::vector{42, -1, 40, -1, -1});
    gather(on.q, ids, indices, out, {.fill_zeros = true});
    CHECK(download(on.q, out) == std::vector{42, 0, 40, 0, 0});
    gather(on.q, view<int>(), indices, out);
    CHECK(download(on.q, out) == std::vector(5, -1));
  });
}

TEST_CASE("gather: any strides, axis, width and broadcast") {
  on_each_device([](const target& on) {
    for (int seed = 0; seed < 200; ++seed) {
      CAPTURE(seed);
      random_source random(static_cast<u64>(seed));
      const dims shape = random_shape(random, seed % 5 + 1, 5000);
      const gather_options options{.axis = random.between(0, shape.size() - 1),
                                   .fill_zeros = random.one_in(3)};
      const auto axis = static_cast<int>(options.axis);
      dims of_source = shape, of_indices = shape;
      for (int d = 0; d < shape.size(); ++d) {
        if (d != axis && random.one_in(2)) (random.one_in(2) ? of_source : of_indices)[d] = 1;
      }
      of_source[axis] = random.between(1, 40);
      const dtype type = random.one_in(6) ? dtype::boolean : random.among(value_types);
      const host_array data = make_data(type, of_source, distribution::special, random.bits());
      const host_array chosen = make_indices(of_indices, of_source[axis], random);
      const guarded_view source(on.q, data, random_placement(of_source, random));
      const guarded_view indices(on.q, chosen, random_placement(of_indices, random));
      const guarded_view out(on.q, type, shape, random_placement(shape, random));
      gather(on.q, source.view(), indices.view(), out.view(), options);
      check_same("out", out.read(), reference_gather(data, chosen, shape, options));
    }
  });
}

TEST_CASE("gather: rows of any length, at any alignment") {
  on_each_device([](const target& on) {
    random_source random(1);
    for (const dtype type : value_types) {
      for (const i64 row : {2, 3, 4, 6, 8, 16, 48, 50}) {
        for (const i64 shift : {0, 1, 2, 4}) {
          INFO(name_of(type), " in rows of ", row, ", shifted by ", shift);
          const host_array data = make_data(type, {37, row}, distribution::special, random.bits());
          const host_array chosen = make_indices({90, 1}, 37, random);
          const guarded_view source(on.q, data, {{row, 1}, random.one_in(2) ? shift : 0});
          const guarded_view out(on.q, type, {90, row}, {{row, 1}, random.one_in(2) ? shift : 0});
          gather(on.q, source.view(), to_device(on.q, chosen).elements, out.view(), {.axis = 0});
          check_same("out", out.read(), reference_gather(data, chosen, {90, row}, {.axis = 0}));
        }
      }
    }
  });
}

LANESORT_HUGE_TEST("gather: from beyond 2^32 elements") {
  on_each_gpu([](const target& on) {
    const host_array pattern = make_data(dtype::uint8, {period}, distribution::uniform, 1);
    const device_array all = repeat(on.q, pattern, repeats_of({period}));
    const std::vector<std::int64_t> places{0, i64{1} << 31, all.elements.size() - 1};
    const array<std::uint8_t> out(on.q, {3});
    gather(on.q, all.elements.reshape({-1}), upload(on.q, places, {3}), out);
    const std::vector<std::uint8_t> got = download(on.q, out);
    for (std::size_t i = 0; i < places.size(); ++i) CHECK(got[i] == pattern.bits(places[i] % period));
  });
}

TEST_CASE("gather: refusals") {
  on_each_device([](const target& on) {
    const array<int> x(on.q, {2, 3}), indices(on.q, {2, 4}), out(on.q, {2, 4});
    const array<float> floats(on.q, {2, 4});
    check_refusal({"gather: ", "indices", "[8]", "source", "[2, 3]"},
                  [&] { gather(on.q, x, indices.reshape({8}), out); });
    check_refusal({"gather: ", "[2, 4]", "[2, 3]", "axis 1"},
                  [&] { gather(on.q, x, indices, out, {.axis = 0}); });
    check_refusal({"gather: ", "out", "[4, 2]", "[2, 4]"},
                  [&] { gather(on.q, x, indices, out.transpose(0, 1)); });
    check_refusal({"gather: ", "float32", "int32"}, [&] { gather(on.q, any_view(x), indices, floats); });
    check_refusal({"gather: ", "indices", "float32"}, [&] { gather(on.q, any_view(x), floats, out); });
    check_refusal({"gather: ", "overlaps source"}, [&] { gather(on.q, out, indices, out); });
  });
}

}  // namespace lanesort::test
