#include <climits>
#include <cmath>

#include "common/failure.hpp"
#include "kernels/elementwise/map.h"
#include "tests/support/floats.hpp"
#include "tests/support/guarded.hpp"
#include "tests/support/huge.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/targets.hpp"
#include "tests/support/watched_target.hpp"

namespace lanesort::test {
namespace {

constexpr std::array operations{'+', '-', '*', '/'};

// An input is an `any_view` or a `scalar`.
template <class A, class B>
void call(char operation, const queue& q, const A& a, const B& b, const any_view& out, bool tile = false) {
  if (operation == '+') add(q, a, b, out, {tile});
  if (operation == '-') subtract(q, a, b, out, {tile});
  if (operation == '*') multiply(q, a, b, out, {tile});
  if (operation == '/') divide(q, a, b, out, {tile});
}

template <class T>
T compute(char operation, T a, T b) {
  return operation == '+' ? a + b : operation == '-' ? a - b : operation == '*' ? a * b : a / b;
}

// A double has more than twice the digits of a float, so rounding its result is correct for narrower types.
u64 reference(char operation, dtype type, u64 a, u64 b) {
  const long double x = value_of(type, a);
  const long double y = value_of(type, b);
  if (is_float(type)) {
    return bits_of(type, compute(operation, static_cast<double>(x), static_cast<double>(y)));
  }
  if (operation != '/') return compute(operation, a, b);
  if (y == 0) return 0;
  const u64 magnitude = static_cast<u64>(std::abs(x)) / static_cast<u64>(std::abs(y));
  return (x < 0) != (y < 0) ? 0 - magnitude : magnitude;
}

// Each index modulo the input's extent, which covers broadcasting too.
u64 bits_at(const host_array& input, const dims& shape, i64 index) {
  i64 at = 0;
  i64 stride = 1;
  for (int axis = shape.size() - 1, own = input.shape().size() - 1; own >= 0; --axis, --own) {
    at += index % shape[axis] % input.shape()[own] * stride;
    index /= shape[axis];
    stride *= input.shape()[own];
  }
  return input.bits(at);
}

// Exact, but for the bits of a NaN.
void check_result(const host_array& got, char operation, const host_array& a, const host_array& b) {
  host_array wanted(got.type(), got.shape());
  for (i64 i = 0; i < got.size(); ++i) {
    wanted.set_bits(i,
                    reference(operation, got.type(), bits_at(a, got.shape(), i), bits_at(b, got.shape(), i)));
    if (std::isnan(wanted.value(i)) && std::isnan(got.value(i))) wanted.copy_element(i, got, i);
  }
  check_same("out", got, wanted);
}

struct operand {
  dims shape;
  placement where = dense_placement(shape);
};

operand transposed(i64 rows, i64 columns) { return {{rows, columns}, {{1, rows}}}; }

void check_binary(const target& on, char operation, dtype type, const operand& a, const operand& b,
                  const operand& out, bool tile = false) {
  const auto text = [](const operand& x) { return to_string(x.shape) + to_string(x.where.strides); };
  INFO(detail::describe(name_of(type), " ", text(a), " ", operation, " ", text(b), " = ", text(out)));
  const auto seed = static_cast<u64>(count_of(a.shape) + operation);
  const distribution kind = seed % 3 == 0 ? distribution::uniform : distribution::special;
  const host_array left = make_data(type, a.shape, kind, seed);
  const host_array right = make_data(type, b.shape, kind, seed + 1);
  const guarded_view result(on.q, type, out.shape, out.where);
  call(operation, on.q, guarded_view(on.q, left, a.where).view(), guarded_view(on.q, right, b.where).view(),
       result.view(), tile);
  check_result(result.read(), operation, left, right);
}

// Wide and narrow, flat and tiled.
void check_every_path(const target& on, char operation, dtype type) {
  check_binary(on, operation, type, {{48, 80}}, {{48, 80}}, {{48, 80}});
  check_binary(on, operation, type, {{37, 21}}, {{21}}, {{37, 21}});
  check_binary(on, operation, type, {{48, 80}}, transposed(48, 80), {{48, 80}});
  check_binary(on, operation, type, transposed(37, 21), transposed(37, 21), {{37, 21}});
}

std::vector<dtype> numeric_types(const target& on) {
  return {key_types.begin() + 1, key_types.end() - (on.profile.has_double ? 0 : 1)};
}

// A divisor of each of the last extents: 1 or the extent itself, unless it may tile.
dims random_input_shape(const dims& shape, bool tile, random_source& random) {
  dims made;
  for (auto axis = static_cast<int>(random.one_in(4) ? random.between(0, shape.size()) : 0);
       axis < shape.size(); ++axis) {
    i64 extent = tile ? random.between(1, shape[axis]) : random.one_in(4) ? 1 : shape[axis];
    while (shape[axis] % extent != 0) --extent;
    made.push_back(extent);
  }
  return made;
}

}  // namespace

TEST_CASE("elementwise: a number on either side gives what an array of it gives") {
  on_miniature_rows([](const target& on) {
    for (const dtype type : numeric_types(on)) {
      const host_array data = make_data(type, {21}, distribution::special, 1);
      const guarded_view x(on.q, data, {{-2}});
      for (i64 i = 0; i < 16; ++i) {
        const char operation = operations[static_cast<std::size_t>(i % 4)];
        const bool first = i / 4 % 2 != 0, tile = i >= 8;
        host_array number(type, {});
        number.copy_element(0, make_data(type, {16}, tile ? distribution::special : distribution::uniform, 2),
                            i);
        INFO(detail::describe(name_of(type), " ", operation, " with ", number.value(0)));
        const dims shape{3, tile ? 42 : 21};
        const guarded_view out(on.q, type, shape, dense_placement(shape));
        if (first) call(operation, on.q, scalar(number.value(0)), x.view(), out.view(), tile);
        if (!first) call(operation, on.q, x.view(), scalar(number.value(0)), out.view(), tile);
        check_result(out.read(), operation, first ? number : data, first ? data : number);
      }
    }
  });
}

TEST_CASE("elementwise: every path, and in place" * doctest::test_suite("races")) {
  on_miniature_rows([](const target& on) {
    check_every_path(on, '/', dtype::float16);
    check_binary(on, '*', dtype::int32, {{9, 13}}, {{13}}, {{9, 13}});
    check_binary(on, '+', dtype::int32, {{5, 3}}, {{3}}, {{5, 3}});  // an element to a thread
    const host_array a = make_data(dtype::float16, {48, 40}, distribution::uniform, 1);
    const host_array b = make_data(dtype::float16, {48, 40}, distribution::uniform, 2);
    for (const placement& where : {dense_placement(b.shape()), transposed(48, 40).where}) {
      const guarded_view both(on.q, a, dense_placement(a.shape()));
      subtract(on.q, both.view(), guarded_view(on.q, b, where).view(), both.view());
      check_result(both.read(), '-', a, b);
    }
  });
}

TEST_CASE("elementwise: every operation on every type and path") {
  on_each_device([](const target& on) {
    for (const dtype type : numeric_types(on)) {
      for (const char operation : operations) check_every_path(on, operation, type);
    }
  });
}

TEST_CASE("elementwise: rows, columns and scalars broadcast, at any row length") {
  on_each_row([](const target& on) {
    for (const dtype type : {dtype::uint8, dtype::float16, dtype::float32}) {
      for (const i64 length : {1, 3, 4, 7, 8, 9, 16, 17, 31, 64, 129, 1000}) {
        const operand full{{3, 11, length}};
        check_binary(on, '-', type, full, {{length}}, full);
        check_binary(on, '/', type, {{11, 1}}, full, full);
        check_binary(on, '+', type, {{3, 1, length}}, {{11, 1}}, full);
        check_binary(on, '*', type, full, {dims{}}, full);
      }
    }
  });
}

TEST_CASE("elementwise: each operand at its own odd address") {
  on_each_row([](const target& on) {
    for (i64 shift = 0; shift < 8; ++shift) {
      const auto at = [](operand x, i64 offset) { return x.where.shift = offset % 8, x; };
      const operand full{{40, 48}};
      check_binary(on, '+', dtype::float16, at(full, shift + 1), at(full, 3 * shift), at(full, shift));
      check_binary(on, '+', dtype::float16, at(full, shift), at({{48}}, shift + 5), at(full, shift));
      check_binary(on, '+', dtype::float16, at(full, shift), at(transposed(40, 48), shift + 2),
                   at(full, shift / 4));
    }
  });
}

TEST_CASE("elementwise: random shapes and strides, broadcast or tiled, of ranks 0 to 16") {
  on_each_row([](const target& on) {
    for (u64 seed = 0; seed < 340; ++seed) {
      random_source random(seed);
      const bool tile = random.one_in(2);
      const dims shape =
          random_shape(random, static_cast<int>(seed % 2 == 0 ? seed % (max_rank + 1) : 2 + seed % 3), 6000);
      const auto placed = [&](const dims& own) { return operand{own, random_placement(own, random)}; };
      const operand a = placed(random_input_shape(shape, tile, random));
      const operand b = placed(random_input_shape(shape, tile, random));
      const char operation = random.among(operations);
      const dtype type = random.among(numeric_types(on));
      check_binary(on, operation, type, a, b, placed(shape), tile);
    }
  });
}

TEST_CASE("elementwise: tiles that share no split, and more splits than there are axes") {
  on_each_device([](const target& on) {
    check_binary(on, '/', dtype::float32, {{8}}, {{4}}, {{8}}, true);
    check_binary(on, '-', dtype::int32, {{4, 15}}, {{6, 10}}, {{24, 30}}, true);
    const auto nine = [](i64 extent) { return operand{std::vector<i64>(9, extent)}; };
    check_binary(on, '-', dtype::uint8, nine(4), nine(2), nine(4), true);
  });
}

TEST_CASE("elementwise: division at its edges") {
  on_each_device([](const target& on) {
    const array<int> out(on.q, {3});
    divide(on.q, upload(on.q, std::vector{7, INT_MIN, -7}), upload(on.q, std::vector{0, -1, 2}), out);
    CHECK(download(on.q, out) == std::vector{0, INT_MIN, -3});
    const array<float> x = upload(on.q, std::vector<float>{41});
    divide(on.q, x, x, x);
    CHECK(download(on.q, x) == std::vector<float>{1});
  });
}

TEST_CASE("elementwise: more rows than a grid's second axis holds") {
  on_each_device([](const target& on) {
    check_binary(on, '+', dtype::uint8, {{262144, 16}}, {{16}}, {{262144, 16}});
  });
}

TEST_CASE("elementwise: offsets beyond 32 bits" * doctest::test_suite("large")) {
  on_each_gpu([](const target& on) {
    for (const i64 columns : {32769, 65552}) {
      const host_array a = make_data(dtype::uint8, {65536, 1}, distribution::uniform, 1);
      const host_array b = make_data(dtype::uint8, {1, columns}, distribution::uniform, 2);
      const device_array out = make_array(on.q, dtype::uint8, {65536, columns});
      add(on.q, to_device(on.q, a).elements, to_device(on.q, b).elements, out.elements);
      for (const i64 row : {0, 16383, 16384, 32768, 65535}) {
        check_result(to_host(on.q, out.elements.slice(0, row, row + 1)), '+',
                     host_array(std::vector{*a.data(row)}, {1}).as(dtype::uint8, {1}), b);
      }
      check_result(to_host(on.q, out.elements.slice(1, -1, columns)), '+', a,
                   host_array(std::vector{*b.data(columns - 1)}, {1}).as(dtype::uint8, {1}));
    }
  });
}

LANESORT_HUGE_TEST("elementwise: more than 2^32 elements on one axis") {
  on_each_gpu([](const target& on) {
    const host_array pattern = make_data(dtype::uint8, {period}, distribution::uniform, 1);
    const device_array all = repeat(on.q, pattern, repeats_of({period}));
    const any_view a = all.elements.reshape({-1});
    const device_array out = make_array(on.q, dtype::uint8, a.shape());
    const auto at = [&](i64 i) { return pattern.bits(i % period); };
    multiply(on.q, a, a, out.elements);
    check_samples(on.q, out.elements, [&](i64 i) { return at(i) * at(i); });
    subtract(on.q, a, a.flip(0), out.elements);
    check_samples(on.q, out.elements, [&](i64 i) { return at(i) - at(a.size() - 1 - i); });
    add(on.q, a, to_device(on.q, pattern).elements, a, {.tile = true});
    check_samples(on.q, a, [&](i64 i) { return 2 * at(i); });
  });
}

LANESORT_HUGE_TEST("elementwise: more than 2^32 elements, of which one input is transposed") {
  on_each_gpu([](const target& on) {
    const host_array pattern = make_data(dtype::uint8, {period}, distribution::uniform, 1);
    const device_array all = repeat(on.q, pattern, repeats_of({period}) + 10);
    const auto at = [&](i64 i) { return pattern.bits(i % period); };
    const auto root = static_cast<i64>(std::sqrt(past_32_bits));
    for (const i64 side : {root + 3, root + 64}) {
      const any_view a = all.elements.as_strided({side, side}, {side, 1});
      const device_array out = make_array(on.q, dtype::uint8, a.shape());
      subtract(on.q, a, a.transpose(0, 1), out.elements);
      check_samples(on.q, out.elements, [&](i64 i) { return at(i) - at(i % side * side + i / side); });
    }
  });
}

TEST_CASE("elementwise: of two inputs that run along different axes, the more scattered is transposed") {
  on_miniature_rows([](const target& on) {
    watched_target watched(on);
    const dims shape{8, 14, 301};
    const operand near{shape, {{1, 2408, 8}}}, far{shape, {{12642, 3, 42}}};
    check_binary(watched.on, '-', dtype::uint8, near, far, {shape});
    CHECK(watched.last_arguments<detail::map_arguments>().tiled.transposed_at[1] != detail::NOT_TRANSPOSED);
    check_binary(watched.on, '-', dtype::uint8, far, near, {shape});
    CHECK(watched.last_arguments<detail::map_arguments>().tiled.transposed_at[0] != detail::NOT_TRANSPOSED);
  });
}

TEST_CASE("elementwise: planes in bundles, of which the last is short" * doctest::test_suite("races")) {
  on_miniature_rows([](const target& on) {
    for (const i64 row : {128, 129}) {
      const dims shape{8, 11, row};
      const operand turned{shape, {{1, 32 * row, 32}}}, across_planes{shape, {{88 * row, 8, 88}}};
      watched_target watched(on);
      check_binary(watched.on, '-', dtype::int32, turned, across_planes, {shape});
      const detail::bundling bundles = watched.last_arguments<detail::map_arguments>().tiled.bundles;
      CHECK(bundles.all_planes % bundles.planes != 0);
    }
  });
}

TEST_CASE("elementwise: a short dense run, at every address and with a number" *
          doctest::test_suite("races")) {
  on_miniature_rows([](const target& on) {
    for (const dtype type : {dtype::uint8, dtype::bfloat16, dtype::float32}) {
      for (i64 shift = 0; shift < 8; ++shift) {
        const char operation = operations[static_cast<std::size_t>(shift % 4)];
        const auto run = [&](i64 offset) { return operand{{48 + shift * 2}, {{1}, offset}}; };
        check_binary(on, operation, type, run(shift), run(shift), run(shift));
        check_binary(on, operation, type, run(shift), run(3 * shift), run(1));
        check_binary(on, operation, type, {dims{}}, run(shift), run(0));
      }
    }
  });
}

TEST_CASE("elementwise: nothing to do, and refusals") {
  on_each_device([](const target& on) {
    add(on.q, array<float>(on.q, {0, 5}), array<float>(on.q, {5}), array<float>(on.q, {0, 5}));
    sigmoid(on.q, array<float>(on.q, {3, 0}), array<float>(on.q, {3, 0}));

    const array<float> x(on.q, {8});
    const array<float> four(on.q, {4});
    const any_view integers = array<int>(on.q, {0});
    const any_view truths = array<bool>(on.q, {0});
    check_refusal({"divide: ", "[4]", "[8]"}, [&] { divide(on.q, x, four, x); });
    check_refusal({"divide: ", "[3]", "tile", "[8]"},
                  [&] { divide(on.q, x, four.slice(0, 0, 3), x, {true}); });
    check_refusal({"divide: ", "[0]", "tile", "[8]"},
                  [&] { divide(on.q, x, four.slice(0, 0, 0), x, {true}); });
    check_refusal({"add: ", "overlaps b"}, [&] { add(on.q, x, x.slice(0, 0, 1), x); });
    check_refusal({"add: ", "overlaps b"}, [&] { add(on.q, x, x.slice(0, 0, 4), x, {true}); });
    check_refusal({"add: ", "overlaps a"}, [&] { add(on.q, x.slice(0, 1, 5), four, x.slice(0, 0, 4)); });
    check_refusal({"add: ", "overlaps itself"},
                  [&] { add(on.q, x, x, four.slice(0, 0, 1).broadcast_to({8})); });
    check_refusal({"multiply: ", "int32", "float32"}, [&] { multiply(on.q, x, integers, x); });
    check_refusal({"subtract: ", "boolean"}, [&] { subtract(on.q, truths, truths, truths); });
    check_refusal({"sigmoid: ", "int32"}, [&] { sigmoid(on.q, integers, integers); });

    detail::device_profile without_doubles = on.profile;
    without_doubles.has_double = false;
    const queue q = with_profile(on, without_doubles).q;
    const array<double> d(q, {1, 1});
    check_refusal(errc::unsupported, {"add: ", "float64"}, [&] { add(q, d, d, d); });
    check_refusal(errc::unsupported, {"sigmoid: ", "float64"}, [&] { sigmoid(q, d, d); });
    check_refusal(errc::unsupported, {"sum: ", "float64"}, [&] { sum(q, d, d); });
    check_refusal(errc::unsupported, {"group_norm: ", "float64"}, [&] { group_norm(q, d, d, {1}); });
  });
}

}  // namespace lanesort::test
