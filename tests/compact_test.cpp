#include "tests/support/refusal.hpp"
#include "tests/support/segments.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {
namespace {

// The seed chooses the layouts and the count's type.
void check_compaction(const queue& q, const host_array& data, const host_array& mask, i64 capacity,
                      u64 seed = 0) {
  INFO(name_of(data.type()), " ", to_string(data.shape()), " into ", capacity);
  random_source random(seed);
  dims shape = data.shape();
  shape[0] = capacity;
  const guarded_view x(q, data, any_placement(data.shape(), random)),
      keep(q, mask, any_placement(mask.shape(), random));
  const guarded_view out(q, data.type(), shape, any_placement(shape, random));
  const dims count_shape = random.one_in(2) ? dims{} : dims{1};
  const guarded_view count(q, random.one_in(2) ? dtype::int32 : dtype::int64, count_shape,
                           dense_placement(count_shape));
  host_array wanted = out.read();
  compact(q, x.view(), keep.view(), out.view(), count.view());
  CHECK(count.read().value(0) == reference_compact(data, mask, wanted));
  check_same("out", out.read(), wanted);
}

void check_random_compactions(const target& on, u64 count, i64 most_elements) {
  for (u64 seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    random_source random(seed);
    const dims row = random_shape(random, static_cast<int>(random.between(0, 2)), random.one_in(3) ? 600 : 5);
    dims shape(random.between(1, most_elements / count_of(row)));
    for (const i64 extent : row) shape.push_back(extent);
    const host_array data = make_data(random.among(value_types), shape, distribution::uniform, seed);
    const i64 capacity = random.one_in(2) ? shape[0] : random.between(0, shape[0] + 2);
    check_compaction(on.q, data, random_mask(random, {shape[0]}), capacity, seed);
  }
}

}  // namespace

TEST_CASE("compact: random widths, shapes, strides, masks and capacities") {
  on_each_row({detail::tuning_row::miniature},
              [](const target& on) { check_random_compactions(on, 50, 40000); });
}

TEST_CASE("compact: random calls on long arrays" * doctest::test_suite("large")) {
  on_each_gpu([](const target& on) { check_random_compactions(on, 5, 1 << 21); });
}

TEST_CASE("compact: the first and the last row, at lengths around the tiles'") {
  on_each_row([](const target& on) {
    for (const i64 rows : {1, 31, 32, 33, 1024, 1025, 4095, 4096, 4097, 32767, 32768, 32769}) {
      host_array mask(dtype::boolean, {rows});
      for (const i64 row : {i64{0}, rows - 1}) mask.set_bits(row, 1);
      check_compaction(on.q, make_data(dtype::int32, {rows}, distribution::uniform, 1), mask, 3);
    }
  });
}

TEST_CASE("compact: the count is written where nothing moves") {
  on_each_device([](const target& on) {
    const host_array all(std::vector<std::uint8_t>(5, 1), {5});
    check_compaction(on.q, host_array(dtype::int32, {0}), host_array(dtype::boolean, {0}), 2);
    check_compaction(on.q, host_array(dtype::int32, {5}), all.as(dtype::boolean, {5}), 0);
    check_compaction(on.q, host_array(dtype::int32, {5, 0}), all.as(dtype::boolean, {5}), 5);
  });
}

TEST_CASE("compact: refusals") {
  on_each_device([](const target& on) {
    const queue& q = on.q;
    const array<float> x(q, {6, 3}), out(q, {4, 3});
    const array<bool> keep(q, {6});
    const array<int> count(q, {1}), flags(q, {6});
    const auto erased = [&](const any_view& mask, const any_view& to, const any_view& count_out) {
      compact(q, x, mask, to, count_out);
    };
    const char* const call = "compact: ";
    check_refusal({call, "keep has shape [5]", "x", "[6, 3]"},
                  [&] { erased(keep.slice(0, 0, 5), out, count); });
    check_refusal({call, "keep has type int32", "x", "bool"}, [&] { erased(flags, out, count); });
    check_refusal({call, "out has shape [3, 4]", "x has [6, 3]"}, [&] {
      erased(keep, out.reshape({3, 4}), count);
    });
    check_refusal({call, "out has type int32", "x has float32"}, [&] {
      erased(keep, flags.reshape({2, 3}), count);
    });
    check_refusal({call, "count_out has shape [6]"}, [&] { erased(keep, out, flags); });
    check_refusal({call, "count_out has type bool"}, [&] { erased(keep, out, array<bool>(q, {1})); });
    check_refusal({call, "overlaps x"}, [&] { erased(keep, x, count); });
    const i64 rows = i64{1} << 31;
    check_refusal({call, "int32", "use int64"}, [&] {
      compact(q, x.slice(0, 0, 1).broadcast_to({rows, 3}), keep.slice(0, 0, 1).broadcast_to({rows}), out,
              count);
    });
  });
}

}  // namespace lanesort::test
