// Top-k against the reference: random calls, hard data at each change of kernel, and the plans themselves.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <set>
#include <utility>

#include "tests/support/recorder.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/refusal.hpp"
#include "tests/top_k_check.hpp"

namespace lanesort::test {
namespace {

using detail::tuning_row;

constexpr std::array one_type_a_width{dtype::uint8, dtype::bfloat16, dtype::float32, dtype::float64};

// From 1 to `most`, with small numbers as likely as large ones.
i64 any_scale(random_source& random, i64 most) {
  return random.between(
      1, std::max<i64>(
             1, most >> random.between(0, static_cast<i64>(std::bit_width(static_cast<u64>(most))) - 1)));
}

host_array random_lengths(random_source& random, dims shape, int axis, i64 k) {
  const i64 length = std::exchange(shape[axis], 1);
  host_array lengths(dtype::int32, shape);
  for (i64 i = 0; i < lengths.size(); ++i) {
    const std::array<i64, 8> choices{
        INT32_MIN, 0,        random.between(0, k), k, random.between(0, length), random.between(0, length),
        length,    INT32_MAX};
    lengths.set_value(i, static_cast<double>(random.among(choices)));
  }
  return lengths;
}

// Everything but the keys' type and the sizes is left to chance.
top_k_case random_case(random_source& random, dtype type, i64 length, i64 k, i64 most_lanes) {
  const dims batch = random_shape(random, static_cast<int>(random.between(0, 3)), most_lanes);
  const auto axis = static_cast<int>(random.between(0, batch.size()));
  dims shape;
  for (int d = 0; d <= batch.size(); ++d) shape.push_back(d == axis ? length : batch[d - (d > axis ? 1 : 0)]);
  const distribution kind = random.one_in(3) ? distribution::special : random.among(all_distributions);
  top_k_case task{make_data(type, shape, kind, random.bits()), k, axis};
  task.largest = !random.one_in(2);
  task.sorted = !random.one_in(4);
  task.nans = random.among(nan_orders);
  if (random.one_in(3)) task.lengths = random_lengths(random, shape, axis, k);
  task.call = random.among(std::array{top_k_call::top_k, top_k_call::arg_top_k, top_k_call::top_k_by_key});
  task.payload = task.call == top_k_call::top_k_by_key ? random.among(value_types)
                                                       : random.among(std::array{dtype::int32, dtype::int64});
  task.placement_seed = random.bits();
  return task;
}

void check_random_cases(const target& on, int count, i64 most_length, i64 most_elements, bool with_sorts) {
  for (int seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    random_source random(static_cast<u64>(seed));
    const i64 length =
        1 + (random.one_in(2) ? any_scale(random, most_length) : random.between(1, most_length));
    const i64 most_k = with_sorts ? length : std::min<i64>(length - 1, 2048);
    const i64 k = random.one_in(10) ? most_k : any_scale(random, most_k);
    check_top_k(on.q, random_case(random, random.among(key_types), length, k, most_elements / length));
  }
}

recording plan_of(const detail::device_profile& profile, dtype type, i64 lanes, i64 length, i64 k,
                  dtype index = dtype::int32) {
  return record(profile, [&](const queue& q) {
    top_k(q, make_array(q, type, {lanes, length}).elements, make_array(q, type, {lanes, k}).elements,
          make_array(q, index, {lanes, k}).elements);
  });
}

// The lengths at which a call with this k changes kernels, with the one before each.
std::set<i64> edges_for(const target& on, dtype type, i64 lanes, i64 k, i64 limit) {
  std::set<i64> lengths{k + 1, limit};
  const auto call = [&](const queue& q, i64 length) {
    arg_top_k(q, make_array(q, type, {lanes, std::max(length, k + 1)}).elements,
              make_array(q, dtype::int32, {lanes, k}).elements);
  };
  for (const i64 length : lengths_where_kernels_change(on.profile, limit, call)) {
    lengths.insert({length - 1, length});
  }
  return lengths;
}

}  // namespace

TEST_CASE("top-k: random calls give the first k of the stable sort") {
  on_each_row([](const target& on) {
    if (on.profile.row == tuning_row::miniature) {
      check_random_cases(on, 500, 4000, 12000, true);
    } else {
      // A CPU would take long to compile this row's sort kernels, which the largest k need.
      check_random_cases(on, 100, 50000, 60000, on.q.device().is_gpu());
    }
  });
}

TEST_CASE("top-k: serial kernels with random shapes and strides and options from seed 0") {
  on_serial_rows([](const target& on) { check_random_cases(on, 500, 4000, 12000, true); });
}

TEST_CASE("top-k: serial kernels on every distribution" * doctest::test_suite("races")) {
  on_serial_rows([](const target& on) {
    u64 seed = 0;
    for (const distribution kind : all_distributions) {
      CAPTURE(kind);
      // The lane is split for the smaller k, and the larger takes scratch.
      for (const i64 k : {9, 140}) {
        ++seed;
        check_top_k(on.q, {.keys = make_data(dtype::float32, {1, 700}, kind, seed),
                           .k = k,
                           .largest = seed % 3 != 0,
                           .sorted = seed % 5 != 0});
      }
    }
  });
}

TEST_CASE("top-k: random calls on long lanes and large batches" * doctest::test_suite("large")) {
  on_each_gpu([](const target& on) { check_random_cases(on, 20, 1 << 20, 1 << 21, true); });
}

TEST_CASE("top-k: every distribution on both sides of each change of kernel") {
  on_each_row({tuning_row::hopper, tuning_row::miniature}, [](const target& on) {
    const i64 limit = on.profile.row == tuning_row::miniature ? 3000 : 66000;
    u64 seed = 0;
    for (const i64 k : {2, 8, 16, 17, 400}) {
      for (const i64 length : edges_for(on, dtype::float32, 1, k, limit)) {
        for (const distribution kind : all_distributions) {
          CAPTURE(kind);
          const dtype type = one_type_a_width[(++seed + static_cast<u64>(length)) % one_type_a_width.size()];
          check_top_k(on.q,
                      {.keys = make_data(type, {1, length}, kind, seed), .k = k, .largest = seed % 5 != 0});
        }
      }
    }
  });
}

// The miniature row samples with no margin. Sixty-four lanes make it all but certain that some samples admit
// too few keys and others too many, so these lanes need the exact select.
TEST_CASE("top-k: a misleading sample changes nothing") {
  on_miniature_rows([](const target& on) {
    for (const dtype type : one_type_a_width) {
      for (const distribution kind :
           {distribution::uniform, distribution::sixteen_values, distribution::special}) {
        check_top_k(on.q, {make_data(type, {64, 1500}, kind, 3), 70});
      }
    }
  });
}

TEST_CASE("top-k: a bound on a zero, a NaN or an infinity, in every order") {
  const std::array<u64, 8> bits{0x0000, 0x8000, 0x7C00, 0xFC00, 0x7C01, 0xFFFF, 0x0001, 0x8001};
  random_source random(4);
  host_array keys(dtype::float16, {2, 560});
  for (i64 i = 0; i < keys.size(); ++i) keys.set_bits(i, random.among(bits));
  on_each_row({tuning_row::miniature}, [&](const target& on) {
    for (const nan_order nans : nan_orders) {
      for (i64 k = 20; k < 560; k += 35) {
        for (const bool largest : {true, false}) {
          check_top_k(on.q, {.keys = keys, .k = k, .largest = largest, .nans = nans});
        }
      }
    }
  });
}

TEST_CASE("top-k: each kernel once" * doctest::test_suite("races")) {
  on_miniature_rows([](const target& on) {
    const host_array lengths(std::vector<int>{650, 9}, {2, 1});
    check_top_k(on.q, {make_data(dtype::float32, {5, 50}, distribution::special, 1), 7});
    check_top_k(on.q, {make_data(dtype::float32, {2, 500}, distribution::sixteen_values, 2), 90});
    check_top_k(
        on.q,
        {.keys = make_data(dtype::float32, {2, 701}, distribution::uniform, 3), .k = 20, .lengths = lengths});
    check_top_k(on.q, {.keys = make_data(dtype::int16, {2, 701}, distribution::zipf, 4),
                       .k = 600,
                       .sorted = false,
                       .lengths = lengths});
  });
}

TEST_CASE("top-k: in place, where k is the whole lane") {
  on_affordable_rows([](const target& on) {
    const auto lengths = upload(on.q, std::vector(3, INT32_MAX), {3, 1});
    for (const i64 length : {12, 200, 201, 3000}) {
      top_k_options options;
      if (length != 201) options.lengths = lengths;
      const host_array keys = make_data(dtype::float32, {3, length}, distribution::special, 5);
      const host_array values = make_data(dtype::int64, {3, length}, distribution::uniform, 6);
      const device_array on_keys = to_device(on.q, keys), on_values = to_device(on.q, values);
      top_k_by_key(on.q, on_keys.elements, on_values.elements, on_keys.elements, on_values.elements, options);
      const host_array order = reference_top_k({keys, length});
      check_same("keys", to_host(on.q, on_keys.elements), take_along(keys, order, -1));
      check_same("values", to_host(on.q, on_values.elements), take_along(values, order, -1));
    }
  });
}

TEST_CASE("top-k: every plan keeps within its device's limits") {
  on_known_devices([](const detail::device_profile& profile) {
    random_source random(7);
    for (int i = 0; i < 400; ++i) {
      const i64 length = any_scale(random, 1 << 22), lanes = any_scale(random, (1 << 22) / length);
      CHECK(!plan_of(profile, random.among(one_type_a_width), lanes, length, any_scale(random, length))
                 .launches.empty());
    }
  });
}

TEST_CASE("top-k: up to k = 2048 an H100's scratch is an eighth of the input and a mebibyte at most") {
  random_source random(8);
  for (int i = 0; i < 3000; ++i) {
    const dtype type = random.among(one_type_a_width);
    const i64 length = any_scale(random, i64{1} << 34),
              lanes = any_scale(random, std::min<i64>(300, (i64{1} << 40) / length));
    const i64 k = std::min(length, any_scale(random, 2048));
    if (length <= 4096 && 4 * k >= length) continue;  // A large batch of such lanes is sorted.
    INFO(name_of(type), " [", lanes, ", ", length, "], k = ", k);
    CHECK(plan_of(known_devices().front().profile, type, lanes, length, k, dtype::int64).scratch_bytes <=
          lanes * length * size_of(type) / 8 + (1 << 20));
  }
}

TEST_CASE("top-k: refusals") {
  on_each_device([](const target& on) {
    const queue& q = on.q;
    const array<float> keys(q, {2, 5}), best(q, {2, 3}), wide(q, {2, 6});
    const array<int> where(q, {2, 3}), values(q, {2, 5}), lengths(q, {2, 1});
    check_refusal({"top_k: ", "k is 6", "only 5"}, [&] { top_k(q, keys, wide, array<int>(q, {2, 6})); });
    check_refusal({"top_k: ", "[2, 6]", "[2, 3]"}, [&] { top_k(q, keys, wide, where); });
    check_refusal({"arg_top_k: ", "[2, 3]", "[2, 5]", "axis 0"}, [&] { arg_top_k(q, keys, where, {0}); });
    check_refusal({"arg_top_k: ", "[6]", "[2, 5]"}, [&] { arg_top_k(q, keys, where.reshape({6})); });
    check_refusal({"arg_top_k: ", "axis 2", "rank 2"}, [&] { arg_top_k(q, keys, where, {2}); });
    check_refusal({"arg_top_k: ", "[2, 3]", "axes [0, 1]"}, [&] {
      arg_top_k(q, keys, where, {.axis = {0, 1}});
    });
    check_refusal({"arg_top_k: ", "[2, 3]", "[2, 5]"}, [&] { arg_top_k(q, keys, where, {all_axes}); });
    check_refusal({"arg_top_k: ", "float32", "int32 or int64"},
                  [&] { arg_top_k(q, any_view(keys), any_view(best)); });
    check_refusal({"top_k: ", "overlaps keys"}, [&] { top_k(q, keys, keys.slice(1, 0, 3), where); });
    check_refusal({"top_k_by_key: ", "values", "[2, 3]"}, [&] { top_k_by_key(q, keys, where, best, where); });
    check_refusal({"top_k: ", "lengths", "[2, 5]", "[2, 1]"},
                  [&] { top_k(q, keys, best, where, {.lengths = values}); });
    check_refusal({"top_k: ", "lengths", "float32"},
                  [&] { top_k(q, keys, best, where, {.lengths = keys.slice(1, 0, 1)}); });
    check_refusal({"top_k: ", "overlaps lengths"},
                  [&] { top_k(q, keys, best, where, {.lengths = where.slice(1, 0, 1)}); });
    check_refusal({"arg_top_k: ", "int32", "2147484648"}, [&] {
      arg_top_k(q, keys.slice(1, 0, 1).broadcast_to({2, (i64{1} << 31) + 1000}), lengths);
    });
  });
}

}  // namespace lanesort::test
