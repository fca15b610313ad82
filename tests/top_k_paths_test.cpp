// The paths of top-k that only some layouts or data reach. Each case first checks that its call takes that
// path.

#include <string>
#include <string_view>

#include "tests/support/recorder.hpp"
#include "tests/top_k_check.hpp"

namespace lanesort::test {
namespace {

using detail::tuning_row;

// The kernels that a dense call launches, with a space after each.
std::string kernels_of(const detail::device_profile& profile, const top_k_case& task) {
  dims selected = task.keys.shape();
  selected[task.axis] = task.k;
  const recording plan = record(profile, [&](const queue& q) {
    top_k(q, make_array(q, task.keys.type(), task.keys.shape()).elements,
          make_array(q, task.keys.type(), selected).elements, make_array(q, dtype::int32, selected).elements,
          {.axis = task.axis, .sorted = task.sorted});
  });
  std::string stems;
  for (const recorded_launch& each : plan.launches) stems += std::string(each.variant.source->stem) + ' ';
  return stems;
}

void check_path(const target& on, const top_k_case& task, std::string_view first_kernels) {
  const std::string stems = kernels_of(on.profile, task);
  INFO(stems);
  CHECK(stems.starts_with(first_kernels));
  check_top_k(on.q, task);
}

// Words of eight bytes in clusters within clusters, so that each digit of a radix select leaves many, and the
// range of those is no power of two.
host_array nested_clusters(const dims& shape, u64 seed) {
  random_source random(seed);
  host_array keys(dtype::uint64, shape);
  for (i64 i = 0; i < keys.size(); ++i) {
    u64 bits = 0;
    for (int level = 0; level < 5; ++level)
      bits = bits * 6007 + (random.one_in(6) ? random.bits() % 6007 : 3000);
    keys.set_bits(i, seed % 2 == 0 ? bits : ~bits);
  }
  return keys;
}

}  // namespace

TEST_CASE("top-k paths: the network splits long lanes" * doctest::test_suite("races")) {
  on_miniature_rows([](const target& on) {
    for (const i64 k : {1, 3, 7}) {
      CAPTURE(k);
      // The last chunk is shorter than the others, and the last block has fewer lanes.
      check_path(on, {make_data(dtype::float32, {1021, 11}, distribution::sixteen_values, 1), k, 0},
                 "top_k_network top_k_");
    }
    check_path(on, {make_data(dtype::float32, {1, 2999}, distribution::special, 2), 2, 1},
               "top_k_network top_k_");
  });
}

TEST_CASE("top-k paths: keys on an outer axis are transposed for the filter") {
  on_miniature_rows([](const target& on) {
    top_k_case task{make_data(dtype::float32, {2, 333, 5}, distribution::special, 3), 20, 1};
    check_path(on, task, "copy top_k_filter ");
    task.lengths = host_array(std::vector<int>{333, 0, 7, 20, 21, 300, 1, 332, 150, 19}, {2, 1, 5});
    check_top_k(on.q, task);
  });
}

TEST_CASE("top-k paths: keys with gaps are copied for a large k") {
  on_miniature_rows([](const target& on) {
    const host_array keys = make_data(dtype::float32, {3001, 2}, distribution::special, 6);
    check_path(on, {keys, 99, 0}, "top_k_filter ");
    check_path(on, {keys, 100, 0}, "copy top_k_filter ");
  });
}

TEST_CASE("top-k paths: many keys that each take a sector are copied before the filter") {
  const auto copies = [](i64 step, i64 k) {
    const recording plan = record(known_devices().front().profile, [&](const queue& q) {
      const array<float> spaced(q, {64, 30000 * step});
      top_k(q, spaced.slice(1, 0, 30000 * step, step), array<float>(q, {64, k}), array<int>(q, {64, k}));
    });
    return plan.has("copy");
  };
  CHECK(copies(8, 50));
  CHECK_FALSE(copies(7, 50));
  CHECK_FALSE(copies(8, 4));
}

TEST_CASE("top-k paths: no few blocks filter long chunks, which keys could make them read many times") {
  const auto filters = [](const dims& shape, i64 k) {
    const recording plan = record(known_devices().front().profile, [&](const queue& q) {
      top_k(q, array<std::int8_t>(q, shape), array<std::int8_t>(q, {shape[0], k}),
            array<int>(q, {shape[0], k}));
    });
    return plan.has("top_k_filter");
  };
  CHECK_FALSE(filters({2, 2155696}, 13852));
  CHECK(filters({2, 2155696}, 500));
  CHECK(filters({64, 2155696}, 13852));
}

TEST_CASE("top-k paths: a large batch of short lanes is sorted") {
  on_miniature_rows([](const target& on) {
    check_path(on, {make_data(dtype::float32, {30, 50}, distribution::special, 4), 20, 1},
               "network_sort copy ");
  });
}

TEST_CASE("top-k paths: long words that cluster at every scale") {
  on_miniature_rows([](const target& on) {
    for (u64 seed = 0; seed < 4; ++seed) {
      CAPTURE(seed);
      check_path(on, {nested_clusters({40, 900}, seed), 100, 1}, "top_k_filter ");
      top_k_case large{nested_clusters({3, 3001}, seed), 900, 1};
      large.sorted = seed < 2;
      check_path(on, large, "clear_counters top_k_count ");
    }
  });
}

TEST_CASE("top-k paths: a thousand results among a few distinct keys") {
  on_each_row({tuning_row::hopper}, [](const target& on) {
    for (const dtype type : {dtype::float32, dtype::float64}) {
      if (on.profile.row != tuning_row::hopper) continue;
      check_path(on, {make_data(type, {1, 30000}, distribution::sixteen_values, 5), 1200, 1},
                 "top_k_filter ");
    }
  });
}

}  // namespace lanesort::test
