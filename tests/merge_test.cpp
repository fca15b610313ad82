#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "tests/support/guarded.hpp"
#include "tests/support/huge.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/scan_reference.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {
namespace {

struct merge_case {
  dtype key;
  std::optional<dtype> value;
  dims of_a;
  int axis;
  i64 b_length;
  distribution kind = distribution::special;
};

// The order and the strides are drawn at random.
void check_merge(const target& on, const merge_case& c, random_source& random) {
  INFO(name_of(c.key), " ", to_string(c.of_a), " and ", c.b_length, " on axis ", c.axis, ", ", c.kind);
  const merge_options options{c.axis, random.one_in(2), random.among(nan_orders)};
  const sort_options order{.axis = c.axis, .descending = options.descending, .nans = options.nans};
  dims of_b = c.of_a;
  of_b[c.axis] = c.b_length;
  const host_array a = sorted_along(make_data(c.key, c.of_a, c.kind, random.bits()), order);
  const host_array b = sorted_along(make_data(c.key, of_b, c.kind, random.bits()), order);
  const host_array both = joined_along(a, b, c.axis), ranks = reference_order(both, order);

  const auto given = [&](const host_array& data) {
    return data.size() == 0 ? make_array(on.q, data.type(), data.shape()).elements
                            : guarded_view(on.q, data, random_placement(data.shape(), random)).view();
  };
  const any_view first = given(a), second = given(b);
  const guarded_view out(on.q, c.key, both.shape(), random_placement(both.shape(), random));
  if (c.value) {
    const host_array a_values = make_data(*c.value, c.of_a, distribution::uniform, 1);
    const host_array b_values = make_data(*c.value, of_b, distribution::uniform, 2);
    const any_view first_values = given(a_values), second_values = given(b_values);
    const guarded_view values(on.q, *c.value, both.shape(), random_placement(both.shape(), random));
    merge_by_key(on.q, first, first_values, second, second_values, out.view(), values.view(), options);
    check_same("values_out", values.read(),
               take_along(joined_along(a_values, b_values, c.axis), ranks, c.axis));
  } else {
    merge(on.q, first, second, out.view(), options);
  }
  check_same("out", out.read(), take_along(both, ranks, c.axis));
}

}  // namespace

TEST_CASE("merge: the first input's ties come first" * doctest::test_suite("races")) {
  on_each_device([](const target& on) {
    const array<int> keys(on.q, {5}), values(on.q, {5});
    merge_by_key(on.q, upload(on.q, std::vector{1, 2, 2}, {3}), upload(on.q, std::vector{10, 11, 12}, {3}),
                 upload(on.q, std::vector{0, 2}, {2}), upload(on.q, std::vector{20, 21}, {2}), keys, values);
    CHECK(download(on.q, keys) == std::vector{0, 1, 2, 2, 2});
    CHECK(download(on.q, values) == std::vector{20, 10, 11, 12, 21});
    merge(on.q, view<int>(), view<int>(), view<int>());
  });
}

TEST_CASE("merge: any type, order, strides and axis") {
  on_general_programs([](const target& on) {
    for (int seed = 0; seed < 130; ++seed) {
      CAPTURE(seed);
      random_source random(static_cast<u64>(seed));
      dims shape = random_shape(random, static_cast<int>(random.between(1, 4)), 3000);
      const auto axis = static_cast<int>(random.between(0, shape.size() - 1));
      const i64 b_length = random.between(1, 2 * shape[axis]);
      if (random.one_in(10)) shape[axis] = 0;
      const auto number = static_cast<std::size_t>(seed) % key_types.size();
      const auto value = random.one_in(3) ? std::nullopt : std::optional(random.among(value_types));
      check_merge(
          on,
          {key_types.at(number), value, shape, axis, shape[axis] != 0 && random.one_in(10) ? 0 : b_length},
          random);
    }
  });
}

TEST_CASE("merge: lanes of many tiles, of any distribution and balance") {
  on_each_row({detail::tuning_row::hopper, detail::tuning_row::miniature}, [](const target& on) {
    random_source random(1);
    const i64 length = on.profile.row == detail::tuning_row::miniature ? 544 * 6 : 4352 * 16;
    for (const distribution kind :
         {distribution::special, distribution::all_equal, distribution::sixteen_values}) {
      check_merge(on, {dtype::float32, dtype::bytes4, {length}, 0, random.between(1, length), kind}, random);
    }
    check_merge(on, {dtype::float32, std::nullopt, {length}, 0, length / 3, distribution::uniform}, random);
    check_merge(on, {dtype::float32, dtype::bytes4, {1}, 0, length}, random);
    check_merge(on, {dtype::float32, dtype::bytes4, {length}, 0, 0}, random);
    check_merge(on, {dtype::uint64, std::nullopt, {length / 4, 3}, 0, length / 4 + 1}, random);
  });
}

TEST_CASE("merge: keys alone, in full tiles that take from one input or from both") {
  on_miniature_rows([](const target& on) {
    random_source random(2);
    constexpr i64 length = 544 * 210 + 3;
    for (const distribution kind :
         {distribution::uniform, distribution::all_equal, distribution::sixteen_values}) {
      for (const i64 first : {length / 2, length / 40, length - 700})
        check_merge(on, {dtype::float32, std::nullopt, {length}, 0, first, kind}, random);
    }
    check_merge(on, {dtype::float32, std::nullopt, {3, length / 2}, 1, length / 5}, random);
  });
}

TEST_CASE("merge: unsorted inputs give only their own keys" * doctest::test_suite("races")) {
  on_general_programs([](const target& on) {
    for (const i64 length : {3, 1500}) {
      const host_array a = make_data(dtype::uint32, {length}, distribution::uniform, 1);
      const host_array b = make_data(dtype::uint32, {length - 1}, distribution::reversed, 2);
      const host_array both = joined_along(a, b, 0);
      const guarded_view first(on.q, a, {{1}}), second(on.q, b, {{1}}),
          out(on.q, a.type(), both.shape(), {{1}});
      merge(on.q, first.view(), second.view(), out.view());
      std::set<u64> keys;
      for (i64 i = 0; i < both.size(); ++i) keys.insert(both.bits(i));
      const host_array merged = out.read();
      for (i64 i = 0; i < both.size(); ++i) CHECK(keys.contains(merged.bits(i)));
    }
  });
}

LANESORT_HUGE_TEST("merge: into more than 2^32 keys") {
  on_each_gpu([](const target& on) {
    const auto a = upload(on.q, std::vector<std::uint8_t>{7}, {1}).broadcast_to({past_32_bits + period});
    const auto b = upload(on.q, std::vector<std::uint8_t>{3, 9}, {2});
    const array<std::uint8_t> out(on.q, {a.size() + 2});
    merge(on.q, a, b, out);
    check_samples(on.q, out, [&](i64 i) -> u64 { return i == 0 ? 3 : i <= a.size() ? 7 : 9; });
  });
}

TEST_CASE("merge: refusals") {
  on_each_device([](const target& on) {
    const array<int> a(on.q, {2, 3}), b(on.q, {2, 4}), out(on.q, {2, 7}), values(on.q, {2, 7});
    const array<float> floats(on.q, {2, 4});
    check_refusal({"merge: ", "b has type float32", "a has int32"},
                  [&] { merge(on.q, any_view(a), floats, out); });
    check_refusal({"merge: ", "[2, 4]", "[2, 3]", "axis 0"}, [&] { merge(on.q, a, b, out, {.axis = 0}); });
    check_refusal({"merge: ", "[8]", "[2, 3]"}, [&] { merge(on.q, a, b.reshape({8}), out); });
    check_refusal({"merge: ", "out", "[2, 7]", "[2, 6]"}, [&] { merge(on.q, a, a, out); });
    check_refusal({"merge: ", "overlaps a"}, [&] { merge(on.q, out.slice(1, 0, 3), b, out); });
    check_refusal({"merge_by_key: ", "b_values", "[2, 3]", "[2, 4]"},
                  [&] { merge_by_key(on.q, a, a, b, a, out, values); });
    check_refusal({"merge_by_key: ", "b_values", "a_values"},
                  [&] { merge_by_key(on.q, any_view(a), a, b, floats, out, values); });
  });
}

}  // namespace lanesort::test
