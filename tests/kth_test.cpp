// kth_value and quantile against a stable sort on the host: random calls, hard data on every path, and
// examples.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <vector>

#include "common/kth/kth.hpp"
#include "tests/support/floats.hpp"
#include "tests/support/guarded.hpp"
#include "tests/support/recorder.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {
namespace {

using detail::entries_shape;
using detail::tuning_row;

constexpr std::array methods{quantile_method::linear, quantile_method::lower, quantile_method::higher,
                             quantile_method::nearest, quantile_method::midpoint};
constexpr float nan = std::numeric_limits<float>::quiet_NaN(),
                infinity = std::numeric_limits<float>::infinity();

placement place(const dims& shape, random_source& random) {
  return random.one_in(2) ? random_placement(shape, random) : dense_placement(shape);
}

// `k` has an entry for each lane, or none if `same_k` serves all.
void check_kth_value(const queue& q, const host_array& keys, const std::optional<host_array>& k, i64 same_k,
                     const kth_value_options& options, random_source& random) {
  INFO("kth_value of ", name_of(keys.type()), " ", to_string(keys.shape()), " with k = ", k ? 0 : same_k);
  const dims shape = entries_shape(keys.shape(), options.axis, 1);
  const host_array order = reference_order(keys, {options.axis, options.descending, options.nans});
  const lane_map lanes(keys.shape(), options.axis);
  host_array indices(random.one_in(2) ? dtype::int32 : dtype::int64, shape), wanted(keys.type(), shape);
  for (i64 lane = 0; lane < lanes.count; ++lane) {
    const i64 own_k = k ? std::clamp<i64>(static_cast<i64>(k->value(lane)), 1, lanes.length) : same_k;
    const auto index = static_cast<i64>(order.value(lanes.position(lane, own_k - 1)));
    indices.set_value(lane, static_cast<double>(index));
    wanted.copy_element(lane, keys, lanes.position(lane, index));
  }

  const guarded_view given(q, keys, place(keys.shape(), random));
  const guarded_view keys_out(q, keys.type(), shape, place(shape, random));
  const guarded_view indices_out(q, indices.type(), shape, place(shape, random));
  std::optional<guarded_view> ranks;
  kth_value(q, given.view(), k ? per_lane<i64>(ranks.emplace(q, *k, place(shape, random)).view()) : same_k,
            keys_out.view(), indices_out.view(), options);
  check_same("indices_out", indices_out.read(), indices);
  check_same("keys_out", keys_out.read(), wanted);
  given.check_untouched("keys");
}

struct reference_quantile {
  long double value = NAN;
  long double larger =
      0;  // the magnitude that an interpolation's error scales with, or 0 for an exact result
};

reference_quantile quantile_of_sorted(const std::vector<long double>& sorted, double quantile,
                                      quantile_method method) {
  if (sorted.empty()) return {};
  const double rank = quantile * static_cast<double>(sorted.size() - 1);
  const auto at = [&](double whole) { return sorted.at(static_cast<std::size_t>(whole)); };
  const long double low = at(std::floor(rank)), high = at(std::ceil(rank));
  if (method == quantile_method::nearest) return {at(std::nearbyint(rank))};
  if (method == quantile_method::lower || method == quantile_method::higher) {
    return {method == quantile_method::lower ? low : high};
  }
  if (std::isinf(low) || std::isinf(high)) return {low + high};
  const long double share = method == quantile_method::linear ? rank - std::floor(rank) : 0.5;
  return {low + (high - low) * share, low == high ? 0 : std::max(std::abs(low), std::abs(high))};
}

std::vector<long double> counted_keys(const host_array& keys, const lane_map& lanes, i64 lane,
                                      bool skip_nans) {
  std::vector<long double> numbers;
  for (i64 i = 0; i < lanes.length; ++i) {
    const long double key = keys.value(lanes.position(lane, i));
    if (std::isnan(key) && !skip_nans) return {};
    if (!std::isnan(key)) numbers.push_back(key);
  }
  std::sort(numbers.begin(), numbers.end());
  return numbers;
}

bool agrees(long double got, reference_quantile wanted, dtype keys, dtype result) {
  if (std::isnan(wanted.value)) return std::isnan(got);
  if (keys != result && wanted.larger == 0) return got == static_cast<double>(wanted.value);
  if (wanted.larger == 0) return got == wanted.value;
  // A device may flush the denormals of its arithmetic.
  return std::abs(got - wanted.value) <=
         2 * epsilon_of(arithmetic_type(result)) * wanted.larger + least_normal_of(arithmetic_type(result)) +
             epsilon_of(result) / 2 * std::max(std::abs(wanted.value), least_normal_of(result));
}

void check_quantiles(const target& on, const host_array& keys, const std::vector<double>& quantiles,
                     quantile_options options, random_source& random) {
  if (!on.profile.has_double && quantile_type(keys.type(), options.method) == dtype::float64) {
    options.method = quantile_method::nearest;
  }
  INFO("quantile of ", name_of(keys.type()), " ", to_string(keys.shape()), " by method ",
       static_cast<int>(options.method));
  const dims shape = entries_shape(keys.shape(), options.axis, std::ssize(quantiles));
  const guarded_view given(on.q, keys, place(keys.shape(), random));
  const guarded_view out(on.q, quantile_type(keys.type(), options.method), shape, place(shape, random));
  quantile(on.q, given.view(), quantiles, out.view(), options);
  const host_array got = out.read();
  given.check_untouched("keys");

  const lane_map lanes(keys.shape(), options.axis), slots(shape, options.axis);
  for (i64 lane = 0; lane < lanes.count; ++lane) {
    const std::vector<long double> sorted = counted_keys(keys, lanes, lane, options.skip_nans);
    for (i64 entry = 0; entry < slots.length; ++entry) {
      const double each = quantiles[static_cast<std::size_t>(entry)];
      const reference_quantile wanted = quantile_of_sorted(sorted, each, options.method);
      const long double value = got.value(slots.position(lane, entry));
      if (agrees(value, wanted, keys.type(), got.type())) continue;
      FAIL_CHECK("lane ", lane, " has ", value, " at quantile ", each, ", but should have ", wanted.value);
      return;
    }
  }
}

std::vector<double> random_quantiles(random_source& random, i64 length, std::size_t count) {
  std::vector<double> quantiles(count);
  for (double& each : quantiles) {
    const double half_rank =
        static_cast<double>(random.between(0, 2 * length)) / static_cast<double>(2 * length);
    each = random.among(std::array{0.0, 1.0, 0.5, 0.5, 0.99, 1e-300, random.fraction(), random.fraction(),
                                   std::min(1.0, half_rank * static_cast<double>(length) /
                                                     std::max(1.0, static_cast<double>(length - 1)))});
  }
  return quantiles;
}

// Both calls, with options left to chance.
void check_both(const target& on, const host_array& keys, const axes& axis, random_source& random) {
  const dims shape = entries_shape(keys.shape(), axis, 1);
  const i64 length = keys.size() / count_of(shape);
  const auto any_k = [&] {
    return random.among(std::array{i64{1}, length, (length + 1) / 2, random.between(1, length)});
  };
  std::optional<host_array> k;
  if (random.one_in(2)) k.emplace(random.one_in(2) ? dtype::int32 : dtype::int64, shape);
  for (i64 i = 0; k && i < k->size(); ++i) {
    const i64 wild = random.among(std::array<i64, 4>{INT32_MIN, 0, length + 1, INT32_MAX});
    k->set_value(i, static_cast<double>(random.one_in(8) ? wild : any_k()));
  }
  check_kth_value(on.q, keys, k, any_k(), {axis, random.one_in(2), random.among(nan_orders)}, random);
  check_quantiles(on, keys, random_quantiles(random, length, random.among(std::array{1U, 1U, 2U, 5U, 7U})),
                  {axis, random.among(methods), !random.one_in(3)}, random);
}

// A length on each path of a device, and on both sides of each change.
std::vector<i64> lengths_around_changes(const target& on, dtype type, i64 limit) {
  std::vector<i64> lengths{1, 2, 16, 17, 32, 33, limit};
  const auto calls = [&](const queue& q, i64 length) {
    quantile(q, make_array(q, type, {2, length}).elements, {0.5}, make_array(q, type, {2, 1}).elements,
             {.method = quantile_method::lower});
  };
  for (const i64 change : lengths_where_kernels_change(on.profile, limit, calls)) {
    lengths.insert(lengths.end(), {change - 1, change});
  }
  return lengths;
}

template <class Key, class Out = Key>
std::vector<Out> quantiles_of(const queue& q, const std::vector<Key>& keys,
                              const std::vector<double>& quantiles, const quantile_options& options = {}) {
  const array<Out> out(q, {quantiles.size()});
  quantile(q, upload(q, keys), quantiles, out, options);
  return download(q, out);
}

}  // namespace

TEST_CASE("order statistics: random calls") {
  on_affordable_rows([](const target& on) {
    const i64 most = on.profile.row == tuning_row::miniature ? 20000 : 400000;
    for (u64 seed = 0; seed < 130; ++seed) {
      INFO("seed ", seed);
      random_source random(seed);
      const dims shape = random_shape(random, static_cast<int>(random.between(1, 4)), most);
      dims chosen{random.between(0, shape.size() - 1)};
      for (int axis = 0; axis < shape.size(); ++axis) {
        if (axis != chosen[0] && random.one_in(3)) chosen.push_back(axis - shape.size());
      }
      const distribution kind = random.one_in(3) ? distribution::special : random.among(all_distributions);
      check_both(on, make_data(key_types.at(seed % key_types.size()), shape, kind, seed),
                 random.one_in(6) ? axes(all_axes) : axes(chosen), random);
    }
  });
}

TEST_CASE("order statistics: hard data on every path") {
  on_affordable_rows([](const target& on) {
    random_source random(1);
    const bool miniature = on.profile.row == tuning_row::miniature;
    for (const dtype type : {dtype::int8, dtype::bfloat16, dtype::float32, dtype::uint32, dtype::float64}) {
      for (const i64 length : lengths_around_changes(on, type, miniature ? 5001 : 270001)) {
        for (const distribution kind : all_distributions) {
          if ((type != dtype::float32 || length < 100) && !random.one_in(4)) continue;
          INFO(kind);
          check_both(on, make_data(type, {2, length}, kind, random.bits()), -1, random);
        }
      }
    }
  });
}

TEST_CASE("order statistics: so many quantiles that the lanes are sorted") {
  on_affordable_rows([](const target& on) {
    random_source random(5);
    for (const dtype type : {dtype::float32, dtype::int32}) {
      for (const quantile_method method : methods) {
        const host_array keys = make_data(type, {3, 50, 2}, distribution::special, random.bits());
        check_quantiles(on, keys, random_quantiles(random, 50, 33), {1, method, true}, random);
      }
    }
  });
}

// Two values in turn put the ranks that matter at the edges of a bracket's parts, and the greatest integer
// has the word of padding.
TEST_CASE("order statistics: ranks at the ends of runs of equal keys") {
  on_affordable_rows([](const target& on) {
    random_source random(2);
    for (const i64 length : {i64{60}, i64{1500}, i64{3002}, i64{40002}, i64{270002}}) {
      if (length > 50000 && on.profile.row == tuning_row::miniature) continue;
      for (const std::array<u64, 2> values :
           {std::array<u64, 2>{0, 1}, {0, UINT32_MAX}, {7, UINT32_MAX - 1}}) {
        host_array keys(dtype::uint32, {length});
        for (i64 i = 0; i < length; ++i) keys.set_bits(i, values.at(static_cast<std::size_t>(i % 2)));
        check_quantiles(on, keys, {0, 0.25, 0.5, 1}, {}, random);
        for (const i64 k : {length / 2, length / 2 + 1, length})
          check_kth_value(on.q, keys, {}, k, {}, random);
      }
    }
  });
}

// The sample reads the same places of every lane. With a run of outliers at each place in turn, some lanes
// mislead it as far as is possible; the lanes of two scales crowd one bin, or leave almost nothing to sample.
TEST_CASE("order statistics: keys that mislead the sample") {
  on_affordable_rows([](const target& on) {
    random_source random(3);
    for (const i64 length : {i64{3000}, on.profile.row == tuning_row::miniature ? i64{12000} : i64{280000}}) {
      host_array keys = make_data(dtype::float32, {4, length}, distribution::uniform, 3);
      for (i64 i = 0; i < length; ++i) {
        if (i % 64 != 63) keys.set_value(i, NAN);
        if (i % 8 == 0) keys.set_value(length + i, -1e30);
        if (i != 5)
          keys.set_value(2 * length + i, 1 + 1e-7 * static_cast<double>(keys.value(2 * length + i)));
        keys.set_value(3 * length + i, static_cast<double>(keys.value(3 * length + i / 1000 * 1000)));
      }
      check_quantiles(on, keys, {0.01, 0.125, 0.3, 0.5, 0.9}, {.skip_nans = true}, random);
      check_kth_value(on.q, keys, {}, length / 3, {}, random);
    }
  });
}

TEST_CASE("order statistics: examples") {
  on_miniature_rows([](const target& on) {
    const queue& q = on.q;
    const array<float> key(q, {1});
    const array<std::int64_t> index(q, {1});
    kth_value(q, upload(q, std::vector{nan, 2.0F, -nan, nan}), 3, key, index);
    CHECK(download(q, index)[0] == 2);
    CHECK(std::signbit(download(q, key)[0]));
    median(q, upload(q, std::vector{4.0F, 1.0F, 9.0F, 2.0F}), key);
    CHECK(download(q, key)[0] == 3);

    constexpr float most = std::numeric_limits<float>::max();
    CHECK(quantiles_of(q, std::vector{-most, most}, {0.25, 0.5, 1}) == std::vector{-most / 2, 0.0F, most});
    CHECK(quantiles_of(q, std::vector{most / 2, most}, {0.5}) == std::vector{most * 0.75F});
    CHECK(quantiles_of(q, std::vector{1.0F, infinity, infinity}, {0, 1e-300, 0.75}) ==
          std::vector{1.0F, infinity, infinity});
    CHECK(std::isnan(quantiles_of(q, std::vector{-infinity, infinity}, {0.3})[0]));
    CHECK(std::signbit(quantiles_of(q, std::vector{-0.0F, -0.0F}, {0.5})[0]));
    CHECK(quantiles_of(q, std::vector{0, 1, 2, 3, 4}, {0.125, 0.375, -0.0},
                       {.method = quantile_method::nearest}) == std::vector{0, 2, 0});

    // 0.1 is a little more than a tenth, but its product with 10 rounds to 1.
    std::vector<int> eleven(11);
    std::iota(eleven.begin(), eleven.end(), 0);
    CHECK(quantiles_of(q, eleven, {0.1}, {.method = quantile_method::higher}) == std::vector{1});

    const array<float> one(q, dims{}), results(q, {2});
    upload(q, &most, one);
    quantile(q, one, {0.2, 0.7}, results, {.axis = all_axes});
    CHECK(download(q, results) == std::vector{most, most});
  });
}

TEST_CASE("order statistics: nothing to do, and nothing left") {
  on_miniature_rows([](const target& on) {
    const queue& q = on.q;
    const array<float> out(q, {3, 2});
    quantile(q, array<float>(q, {3, 0}), {0.1, 0.5}, out);
    CHECK(std::ranges::all_of(download(q, out), [](float each) { return std::isnan(each); }));
    CHECK(std::isnan(quantiles_of(q, std::vector{nan, -nan}, {0.5}, {.skip_nans = true})[0]));
    CHECK_NOTHROW(quantile(q, out, {}, array<float>(q, {3, 0})));
    CHECK_NOTHROW(median(q, array<float>(q, {0, 5}), array<float>(q, {0, 1})));
    CHECK_NOTHROW(kth_value(q, array<float>(q, {0, 5}), 5, array<float>(q, {0, 1}), array<int>(q, {0, 1})));
  });
}

TEST_CASE("order statistics: refusals") {
  detail::device_profile no_doubles = known_devices().front().profile;
  no_doubles.has_double = false;
  record(no_doubles, [](const queue& q) {
    const array<float> keys(q, {2, 5}), out(q, {2, 1});
    const array<int> integers(q, {2, 5}), indices(q, {2, 1});
    for (const int k : {0, 6, -1}) {
      check_refusal({"kth_value", "k is", "from 1 to 5"}, [&] { kth_value(q, keys, k, out, indices); });
    }
    check_refusal({"kth_value", "k has shape [2, 5]"}, [&] { kth_value(q, keys, integers, out, indices); });
    check_refusal({"kth_value", "k has type float32"}, [&] { kth_value(q, keys, out, out, indices); });
    check_refusal({"kth_value", "overlaps k"}, [&] { kth_value(q, keys, indices, out, indices); });
    check_refusal({"kth_value", "indices_out", "[2, 1]"}, [&] { kth_value(q, keys, 1, out, integers); });
    check_refusal({"kth_value", "empty"}, [&] { kth_value(q, keys.slice(1, 0, 0), 1, out, indices); });
    for (const double bad : {-0.1, 1.5, double{nan}}) {
      check_refusal({"quantile", "a quantile is", "from 0 to 1"}, [&] { quantile(q, keys, {bad}, out); });
    }
    check_refusal({"quantile", "out has shape [2, 1]", "[2, 2]"}, [&] { quantile(q, keys, {0, 1}, out); });
    check_refusal({"quantile", "method 9"},
                  [&] { quantile(q, keys, {0}, out, {.method = static_cast<quantile_method>(9)}); });
    check_refusal({"median", "out has type int32", "float64"}, [&] { median(q, integers, indices); });
    check_refusal({"median", "empty"},
                  [&] { median(q, integers.slice(1, 0, 0), indices, {.method = quantile_method::lower}); });
    check_refusal({"median", "overlaps keys"}, [&] { median(q, keys, keys.slice(1, 0, 1)); });
    check_refusal(errc::unsupported, {"median", "float64"}, [&] {
      median(q, integers, array<double>(q, {2, 1}));
    });
    check_refusal(errc::unsupported, {"median", "limit of 4000000000"}, [&] {
      median(q, keys.slice(1, 0, 1).broadcast_to({2, i64{1} << 32}), out);
    });
  });
}

TEST_CASE("order statistics: a long lane is not sorted, and its plan fits every device") {
  on_known_devices([](const detail::device_profile& profile) {
    for (const dims& shape : {dims{1, 1 << 27}, dims{2048, 1 << 16}, dims{3, 1000003}}) {
      const recording plan = record(profile, [&](const queue& q) {
        median(q, array<float>(q, shape), array<float>(q, {shape[0], 1}));
      });
      for (const recorded_launch& each : plan.launches) {
        CHECK(std::string_view(each.variant.source->stem).starts_with("kth_"));
      }
      CHECK(plan.scratch_bytes < count_of(shape));
    }
  });
}

TEST_CASE("order statistics: many lanes and long ones" * doctest::test_suite("large")) {
  on_each_gpu([](const target& on) {
    random_source random(4);
    for (const dims& shape : {dims{1, 3000017}, dims{60, 40000}, dims{2000, 1000}, dims{70000, 20}}) {
      for (const distribution kind : {distribution::uniform, distribution::sorted, distribution::zipf}) {
        INFO(kind);
        check_both(on, make_data(dtype::float32, shape, kind, random.bits()), -1, random);
      }
    }

    // A rank in float would be off here.
    std::vector<int> counting((1U << 24) + 4);
    std::iota(counting.begin(), counting.end(), 0);
    if (!on.profile.has_double) return;
    CHECK(quantiles_of<int, double>(on.q, counting, {0.5, 1}) == std::vector{8388609.5, 16777219.0});
  });
}

}  // namespace lanesort::test
