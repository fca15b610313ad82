#include <cmath>

#include "tests/support/floats.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/segments.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {
namespace {

constexpr std::array all_ops{reduce_op::sum, reduce_op::mean, reduce_op::min, reduce_op::max};

// The seed chooses the layouts and the offsets' type.
host_array check_reduction(const queue& q, const host_array& data, const numbers& offsets, reduce_op op,
                           u64 seed = 0) {
  INFO(name_of(data.type()), " ", to_string(data.shape()), " in ", offsets.size() - 1,
       " segments, operation ", static_cast<int>(op));
  random_source random(seed);
  dims shape = data.shape();
  shape[0] = std::ssize(offsets) - 1;
  const guarded_view x(q, data, any_placement(data.shape(), random)),
      bounds = placed_offsets(q, offsets, random);
  const guarded_view out(q, op == reduce_op::sum ? sum_type(data.type()) : data.type(), shape,
                         any_placement(shape, random));
  segmented_reduce(q, x.view(), bounds.view(), out.view(), {op});
  host_array got = out.read();
  check_reduced(got, data, offsets, op);
  bounds.check_untouched("offsets");
  return got;
}

// The types of up to four bytes share their kernel variants.
std::vector<dtype> types_for(const target& on) {
  std::vector<dtype> narrow(key_types.begin(), key_types.end());
  std::erase_if(narrow, [](dtype type) { return size_of(type) == 8; });
  return affordable_types(on, narrow);
}

void check_random_reductions(const target& on, u64 count, i64 most_elements) {
  const std::vector<dtype> types = types_for(on);
  for (u64 seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    random_source random(seed);
    const dtype type = types[seed % types.size()];
    reduce_op op = random.among(all_ops);
    if (op == reduce_op::mean && !is_float(type)) op = reduce_op::sum;
    const bool adds_floats = is_float(type) && op <= reduce_op::mean;
    if (adds_floats && type == dtype::float64 && !on.profile.has_double) continue;

    const dims row = random_shape(random, static_cast<int>(random.between(0, 2)), random.one_in(3) ? 80 : 5);
    const i64 most_rows = most_elements / count_of(row);
    dims shape(random.between(1, most_rows));
    for (const i64 extent : row) shape.push_back(extent);
    const host_array data = adds_floats ? normal_data(type, shape, 0, seed)
                                        : make_data(type, shape, random.among(all_distributions), seed);
    check_reduction(on.q, data, random_offsets(random, shape[0], most_rows / 2), op, seed);
  }
}

}  // namespace

TEST_CASE("segmented_reduce: random types, shapes, strides and offsets") {
  on_each_row([](const target& on) { check_random_reductions(on, 65, 30000); });
}

TEST_CASE("segmented_reduce: random calls on long arrays" * doctest::test_suite("large")) {
  on_each_gpu([](const target& on) { check_random_reductions(on, 13, 1 << 20); });
}

TEST_CASE("segmented_reduce: one segment, many empty ones, and ends at each place of a tile") {
  on_each_row([](const target& on) {
    const host_array data = make_data(dtype::int32, {70000}, distribution::uniform, 1);
    check_reduction(on.q, data, {0, data.size()}, reduce_op::sum);
    numbers empty(50000);
    empty[20000] = data.size() - 5;
    check_reduction(on.q, data, offsets_of(empty, 2), reduce_op::max);
    for (const i64 length : {1, 2, 15, 16, 510, 511, 512, 4094, 4095, 4096}) {
      check_reduction(on.q, data, offsets_of(numbers(static_cast<std::size_t>(data.size() / length), length)),
                      reduce_op::sum);
    }
  });
}

TEST_CASE("segmented_reduce: a segment's error does not depend on its neighbours or its length") {
  on_each_row([](const target& on) {
    const host_array sums =
        check_reduction(on.q, {std::vector<float>{1e8F, 1, 1}, {3}}, {0, 1, 3}, reduce_op::sum);
    CHECK(sums.value(1) == 2);

    const host_array tenths(std::vector<float>(400000, 0.1F), {400000});
    check_reduction(on.q, tenths, {0, 3, tenths.size()}, reduce_op::mean);
  });
}

TEST_CASE("segmented_reduce: sums repeat bit for bit") {
  on_each_device([](const target& on) {
    const host_array data = normal_data(dtype::float32, {50000, 3}, 100, 1);
    const numbers offsets{0, 7, 7, 30000, 30100, 50000};
    const host_array first = check_reduction(on.q, data, offsets, reduce_op::sum);
    for (int run = 0; run < 3; ++run)
      check_same("sums", check_reduction(on.q, data, offsets, reduce_op::sum), first);
  });
}

TEST_CASE("segmented_reduce: NaNs, infinities and empty segments") {
  on_each_device([](const target& on) {
    for (const dtype type : types_for(on)) {
      if (!is_float(type) || (type == dtype::float64 && !on.profile.has_double)) continue;
      host_array data = normal_data(type, {9000}, 0, 1);
      for (const auto& [at, value] : {std::pair<i64, double>{1, NAN},
                                      {4, -NAN},
                                      {6, HUGE_VAL},
                                      {8, HUGE_VAL},
                                      {9, -HUGE_VAL},
                                      {5000, NAN}}) {
        data.set_value(at, value);
      }
      for (const reduce_op op : all_ops) check_reduction(on.q, data, {0, 3, 3, 5, 8, 10, 20, 8990, 9000}, op);
    }
    for (const dtype type : types_for(on)) {
      for (const reduce_op op : {reduce_op::min, reduce_op::max})
        check_reduction(on.q, host_array(type, {0, 2}), {0, 0, 5}, op);
    }
    check_reduction(on.q, host_array(dtype::float32, {4}), {2}, reduce_op::sum);
    check_reduction(on.q, host_array(dtype::float32, {4, 0}), {0, 4}, reduce_op::sum);
  });
}

TEST_CASE("segmented_reduce: columns, a descent and a segment of many tiles" * doctest::test_suite("races")) {
  on_miniature_rows([](const target& on) {
    check_reduction(on.q, normal_data(dtype::float32, {6000, 3}, 0, 1), {2, 40, 9, 41, 5900, 5990},
                    reduce_op::sum);
  });
}

TEST_CASE("segmented_reduce: offsets that descend everywhere") {
  on_each_row([](const target& on) {
    random_source random(1);
    numbers offsets;
    for (i64 i = 0; i < 9000; ++i) offsets.push_back(2 * i + random.between(-300, 300));
    check_reduction(on.q, make_data(dtype::int32, {17000}, distribution::uniform, 1), offsets,
                    reduce_op::sum);
  });
}

TEST_CASE("segmented_reduce: refusals") {
  on_each_device([](const target& on) {
    const queue& q = on.q;
    const array<float> x(q, {6, 3}), out(q, {2, 3});
    const array<int> offsets(q, {3}), counts(q, {6, 3}), narrow(q, {2, 3});
    const char* const call = "segmented_reduce: ";
    check_refusal({call, "out has shape [3, 2]", "x of shape [6, 3]", "[2, 3]"}, [&] {
      segmented_reduce(q, x, offsets, out.reshape({3, 2}));
    });
    check_refusal({call, "out has type int32", "x", "int64"},
                  [&] { segmented_reduce(q, counts, offsets, narrow); });
    check_refusal({call, "out has type int32", "x has float32"},
                  [&] { segmented_reduce(q, x, offsets, narrow, {reduce_op::max}); });
    check_refusal({call, "int32", "mean"},
                  [&] { segmented_reduce(q, counts, offsets, narrow, {reduce_op::mean}); });
    check_refusal({call, "offsets", "float32"},
                  [&] { segmented_reduce(q, any_view(x), any_view(out), any_view(out)); });
    check_refusal({call, "rank 0"}, [&] { segmented_reduce(q, array<float>(q, {}), offsets, out); });
    check_refusal({call, "overlaps x"}, [&] { segmented_reduce(q, x, offsets, x.slice(0, 0, 2)); });
  });
}

TEST_CASE("segments: uint32 offsets of 2^31 and above lie past the end, in every call") {
  on_miniature_rows([](const target& on) {
    const queue& q = on.q;
    const auto keys = upload(q, std::vector<float>{9, 3, 1, 8, 2, 5});
    const auto backwards = upload(q, std::vector<std::uint32_t>{0xFFFFFFFF, 0x80000000, 3, 1});
    const view<std::uint32_t> offsets = backwards.flip(0);
    const array<float> each(q, {3, 1});
    segmented_reduce(q, keys, offsets, each.reshape({3}));
    CHECK(download(q, each) == std::vector<float>{4, 15, 0});
    const array<i64> places(q, {3, 1});
    segmented_top_k(q, keys, offsets, each, places);
    CHECK(download(q, places) == std::vector<i64>{1, 3, -1});
    segmented_sort(q, keys, offsets, keys);
    CHECK(download(q, keys) == std::vector<float>{9, 1, 3, 2, 5, 8});
  });
}

}  // namespace lanesort::test
