#include <cmath>
#include <cstdint>
#include <vector>

#include "tests/support/floats.hpp"
#include "tests/support/guarded.hpp"
#include "tests/support/huge.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/scan_reference.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {
namespace {

using detail::device_profile;

host_array terms(dtype type, const dims& shape, u64 seed) {
  return is_float(type) ? normal_data(type, shape, 0.01, seed)
                        : make_data(type, shape, distribution::special, seed);
}

host_array running_sums(const target& on, const host_array& data, const placement& where, dtype result,
                        const cumsum_options& options) {
  const guarded_view x(on.q, data, where), out(on.q, result, data.shape(), where);
  cumsum(on.q, x.view(), out.view(), options);
  return out.read();
}

// With and without blocks that wait. A CPU's threads run their blocks to the end, so they can.
void on_each_schedule(const std::function<void(const target&)>& body) {
  on_each_row({detail::tuning_row::hopper, detail::tuning_row::miniature}, [&](const target& own) {
    for (const bool waits : {false, true}) {
      if (waits && own.q.device().is_gpu() && !own.profile.has_forward_progress) continue;
      CAPTURE(waits);
      device_profile profile = own.profile;
      profile.has_forward_progress = waits;
      profile.compute_units = std::max(profile.compute_units, 8U);
      body(with_profile(own, profile));
    }
  });
}

}  // namespace

TEST_CASE("cumsum: counts become offsets" * doctest::test_suite("races")) {
  on_each_device([](const target& on) {
    const auto counts = upload(on.q, std::vector<std::int8_t>{100, 100, -1, 2}, {4});
    const array<int> wide(on.q, {4});
    cumsum(on.q, counts, wide, {.exclusive = true});
    CHECK(download(on.q, wide) == std::vector{0, 100, 200, 199});
    cumsum(on.q, counts, counts);
    CHECK(download(on.q, counts) == std::vector<std::int8_t>{100, -56, -57, -55});
    cumsum(on.q, view<int>(), view<int>());
  });
}

TEST_CASE("cumsum: a few tiles, in a chain, in chunks and in turn" * doctest::test_suite("races")) {
  on_miniature_rows([](const target& own) {
    device_profile profile = own.profile;
    profile.compute_units = 4;
    const target on = with_profile(own, profile);
    for (const dims& shape : {dims{500}, dims{200, 3}, dims{100, 13}}) {
      const host_array data = terms(dtype::float32, shape, 1);
      check_running_sums(data, running_sums(on, data, dense_placement(shape), dtype::float32, {.axis = 0}),
                         {.axis = 0});
    }
  });
}

TEST_CASE("cumsum: any type, strides and axis, also in place") {
  on_each_row([](const target& on) {
    for (int seed = 0; seed < 130; ++seed) {
      CAPTURE(seed);
      random_source random(static_cast<u64>(seed));
      const dtype type = key_types.at(static_cast<std::size_t>(seed) % key_types.size());
      if (type == dtype::float64 && !on.profile.has_double) continue;
      const dtype result = is_float(type) ? type : random.among(std::array{type, dtype::int32, dtype::int64});
      const dims shape = random_shape(random, static_cast<int>(random.between(1, 4)), 12000);
      const cumsum_options options{.axis = random.between(-shape.size(), shape.size() - 1),
                                   .exclusive = random.one_in(2)};
      const host_array data = terms(type, shape, random.bits());
      const guarded_view x(on.q, data, random_placement(shape, random));
      const guarded_view other(on.q, result, shape, random_placement(shape, random));
      const guarded_view& out = result == type && random.one_in(3) ? x : other;
      cumsum(on.q, x.view(), out.view(), options);
      check_running_sums(data, out.read(), options);
    }
  });
}

TEST_CASE("cumsum: long lanes in chains and in chunks") {
  on_each_schedule([](const target& on) {
    const i64 longest = 350001;  // three levels on the miniature row, and two on the others
    const std::vector<std::pair<dims, i64>> cases{{{longest}, 0},  {{3, 20000}, 1}, {{9, 8448}, 1},
                                                  {{20001, 3}, 0}, {{1000, 36}, 0}, {{2, 700, 40}, 1},
                                                  {{1500, 200}, 0}};
    u64 seed = 0;
    for (const auto& each : cases) {
      const dims& shape = each.first;
      for (const dtype type : {dtype::float32, dtype::int64}) {
        if (type == dtype::int64 && shape[0] == longest && on.profile.row != detail::tuning_row::miniature)
          continue;
        INFO(name_of(type), " ", to_string(shape));
        const host_array data = terms(type, shape, ++seed);
        const cumsum_options options{.axis = each.second, .exclusive = seed % 3 == 0};
        check_running_sums(data, running_sums(on, data, dense_placement(shape), type, options), options);
      }
    }
  });
}

TEST_CASE("cumsum: dense rows of narrow types, whose vectors are converted") {
  on_each_row({detail::tuning_row::hopper}, [](const target& on) {
    for (const dtype type : {dtype::float16, dtype::bfloat16, dtype::int8, dtype::uint16, dtype::boolean}) {
      const host_array data = terms(type, {3, 1001}, 1);
      const dtype wider = is_float(type) ? type : dtype::int32;
      for (const dtype result : {type, wider})
        check_running_sums(data, running_sums(on, data, {{1002, 1}}, result, {}));
    }
  });
}

TEST_CASE("cumsum: floats repeat bit for bit, at any address") {
  on_each_schedule([](const target& on) {
    const host_array data = terms(dtype::float32, {on.q.device().is_gpu() ? 400000 : 30000}, 1);
    const host_array first = running_sums(on, data, {{1}}, dtype::float32, {});
    for (const i64 shift : {0, 1, 4})
      check_same("out", running_sums(on, data, {{1}, shift}, dtype::float32, {}), first);
  });
}

// A running total of 1 would swallow each tile's total, and so would one of 2^24 each single term.
TEST_CASE("cumsum: small terms after a large one are not lost") {
  on_miniature_rows([](const target& own) {
    device_profile profile = own.profile;
    profile.compute_units = 1;
    const target on = with_profile(own, profile);
    host_array data(dtype::float32, {40000, 4});
    for (i64 i = 0; i < data.size(); ++i) data.set_value(i, i < 4 ? 1 : 0x1p-30);
    check_running_sums(data,
                       running_sums(on, data, dense_placement(data.shape()), dtype::float32, {.axis = 0}),
                       {.axis = 0});
  });
}

TEST_CASE("cumsum: an infinity or a NaN changes only the sums that hold it") {
  on_each_schedule([](const target& on) {
    for (const i64 axis : {0, 1}) {
      host_array data = terms(dtype::float32, axis == 0 ? dims{9000, 4} : dims{4, 9000}, 2);
      const auto at = [&](i64 lane, i64 i) { return axis == 0 ? 4 * i + lane : 9000 * lane + i; };
      data.set_value(at(0, 700), HUGE_VAL);
      data.set_value(at(1, 8999), NAN);
      data.set_value(at(2, 31), -HUGE_VAL);
      data.set_value(at(2, 5000), HUGE_VAL);
      const cumsum_options options{.axis = axis, .exclusive = axis == 1};
      check_running_sums(data, running_sums(on, data, dense_placement(data.shape()), dtype::float32, options),
                         options);
    }
  });
}

LANESORT_HUGE_TEST("cumsum: a lane of more than 2^32 elements") {
  on_each_gpu([](const target& on) {
    const host_array pattern = make_data(dtype::uint8, {period}, distribution::uniform, 1);
    std::vector<u64> sums{0};
    for (i64 i = 0; i < period; ++i) sums.push_back(sums.back() + pattern.bits(i));
    const any_view all = repeat(on.q, pattern, repeats_of({period})).elements.reshape({-1});
    cumsum(on.q, all, all, {.exclusive = true});
    check_samples(on.q, all, [&](i64 i) {
      return (static_cast<u64>(i / period) * sums.back() + sums[static_cast<std::size_t>(i % period)]) % 256;
    });
  });
}

TEST_CASE("cumsum: refusals") {
  on_each_device([](const target& on) {
    const array<int> x(on.q, {2, 3});
    const array<float> floats(on.q, {2, 3});
    const array<std::int16_t> narrow(on.q, {2, 3});
    const any_view opaque = make_array(on.q, dtype::bytes4, {2}).elements;
    check_refusal({"cumsum: ", "int32", "float32"}, [&] { cumsum(on.q, any_view(floats), x); });
    check_refusal({"cumsum: ", "int16", "int32"}, [&] { cumsum(on.q, any_view(x), narrow); });
    check_refusal({"cumsum: ", "bytes4"}, [&] { cumsum(on.q, opaque, opaque); });
    check_refusal({"cumsum: ", "[3, 2]", "[2, 3]"}, [&] { cumsum(on.q, x, x.transpose(0, 1)); });
    check_refusal({"cumsum: ", "axis"}, [&] { cumsum(on.q, x, x, {.axis = 2}); });
    check_refusal({"cumsum: ", "overlaps x"}, [&] { cumsum(on.q, x, x.flip(1)); });
  });
}

}  // namespace lanesort::test
