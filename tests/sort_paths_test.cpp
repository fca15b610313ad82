// Every path of the sorts against std::stable_sort.
// The lengths come from the planner, so they follow the tuning.

#include "tests/support/recorder.hpp"
#include "tests/support/sort_case.hpp"

namespace lanesort::test {
namespace {

using detail::tuning_row;

constexpr std::array algorithms{sort_algorithm::automatic, sort_algorithm::bitonic, sort_algorithm::radix};

// Past the last change of kernel on the miniature row, and past the on-chip sorts on the others.
i64 longest_lane(const target& on) {
  if (on.profile.row == tuning_row::serial_miniature) return 8500;
  return on.profile.row == tuning_row::miniature ? 6000 : 40000;
}

// Varies with the length whatever the kernels do not depend on.
void check_each_change(const target& on, sort_case c) {
  for (const i64 length : lengths_around_changes(on.profile, c, longest_lane(on))) {
    random_source random(c.seed += static_cast<u64>(length));
    c.shape[c.shape.size() - 1] = length;
    c.options.descending = random.one_in(2);
    c.options.nans = random.among(nan_orders);
    check_sort(on, c);
  }
}

void check_key_type(dtype key) {
  on_affordable_rows([&](const target& on) {
    check_each_change(on, {.call = sort_call::sort, .key = key, .shape = {3, 1}});
    check_each_change(on, {.call = sort_call::sort_with_indices, .key = key, .shape = {3, 1}});
  });
}

void check_algorithm(sort_algorithm algorithm) {
  on_affordable_rows([&](const target& on) {
    for (const dtype key : {dtype::int8, dtype::float16, dtype::float32, dtype::float64}) {
      for (const sort_call call : {sort_call::sort, sort_call::sort_by_key}) {
        check_each_change(on,
                          {.call = call, .key = key, .shape = {2, 1}, .options = {.algorithm = algorithm}});
      }
    }
  });
}

void check_distributions(sort_call call, dtype key) {
  on_miniature_rows([&](const target& on) {
    sort_case c{.call = call, .key = key, .shape = {2, 1}};
    for (const distribution data : all_distributions) {
      c.data = data;
      check_each_change(on, c);
    }
  });
}

void check_value_widths(dtype key) {
  on_affordable_rows([&](const target& on) {
    const i64 limit = on.profile.row == tuning_row::miniature ? 2000 : 300000;
    for (const dtype value : value_types) {
      std::set<std::string> stems;
      for (const sort_algorithm algorithm : {sort_algorithm::automatic, sort_algorithm::bitonic}) {
        sort_case c{.call = sort_call::sort_by_key,
                    .key = key,
                    .payload = value,
                    .options = {.algorithm = algorithm}};
        for (const i64 length : {i64{50}, i64{300}, limit / 10, limit}) {
          // On a GPU, regular sampling would take two long lanes, and no pass would partition them.
          c.shape = {on.q.device().is_gpu() ? 4 : 2, length};
          check_sort(on, c);
          for (const auto& variant :
               record(on.profile, [&](const queue& q) { plan_sort_case(q, c); }).variants()) {
            stems.insert(variant.source->stem);
          }
        }
      }
      const char* of_short_lanes = on.profile.row == tuning_row::miniature ? "network_sort" : "rank_sort";
      for (const char* stem : {of_short_lanes, "block_sort", "reorder", "bitonic_step"})
        CHECK(stems.contains(stem));
    }
  });
}

axes random_axes(random_source& random, int rank) {
  if (random.one_in(8)) return all_axes;
  if (!random.one_in(3)) return random.between(-rank, rank - 1);
  const i64 certain = random.between(0, rank - 1);
  dims chosen;
  for (int axis = rank - 1; axis >= 0; --axis) {
    if (axis == certain || random.one_in(2)) chosen.push_back(axis);
  }
  return chosen;
}

sort_case random_case(u64 seed, i64 max_count) {
  random_source random(seed);
  sort_case c{.call = random.among(sort_calls),
              .key = random.among(key_types),
              .data = random.one_in(3) ? distribution::special : random.among(all_distributions),
              .strided = !random.one_in(4),
              .in_place = random.one_in(3),
              .seed = seed};
  c.payload = c.call == sort_call::sort_by_key ? random.among(value_types)
                                               : random.among(std::array{dtype::int32, dtype::int64});
  const auto rank = static_cast<int>(random.one_in(10) ? random.between(5, max_rank) : random.between(1, 4));
  c.shape = random_shape(random, rank, max_count);
  c.options = {random_axes(random, rank), random.one_in(2), random.among(nan_orders)};
  if (random.one_in(3)) c.options.algorithm = random.among(algorithms);
  if (is_unsigned_integer(c.key) && random.one_in(2)) {
    const i64 end = random.between(0, 8 * size_of(c.key));
    c.options.bits = {static_cast<int>(random.between(0, end)), static_cast<int>(end)};
  }
  return c;
}

void check_random_cases(u64 first_seed) {
  on_affordable_rows([&](const target& on) {
    const bool miniature = on.profile.row == tuning_row::miniature;
    for (u64 i = 0; i < (miniature ? 100 : 25); ++i) {
      check_sort(on, random_case(first_seed + i, miniature ? 12000 : 80000));
    }
  });
}

// At the shortest length that launches it.
void check_each_variant(dtype key, dtype value) {
  on_miniature_rows([&](const target& on) {
    std::set<detail::kernel_variant> seen;
    for (const sort_algorithm algorithm : algorithms) {
      for (const sort_call call : {sort_call::sort, sort_call::sort_by_key}) {
        sort_case c{call, key, value, {2, 1}, {.algorithm = algorithm}};
        for (const i64 length : lengths_around_changes(on.profile, c, longest_lane(on))) {
          c.shape[1] = length;
          if (record(on.profile, [&](const queue& q) { plan_sort_case(q, c); }).adds_to(seen)) {
            check_sort(on, c);
          }
        }
      }
    }
  });
}

}  // namespace

#define LANESORT_TEST(name, type) \
  TEST_CASE("sort: " #name " keys at each change of kernel") { check_key_type(dtype::name); }
LANESORT_KEY_TYPES(LANESORT_TEST)
#undef LANESORT_TEST

TEST_CASE("sort: every tuning row at each change of kernel") {
  on_each_row([](const target& on) {
    check_each_change(on, {.call = sort_call::sort_with_indices, .payload = dtype::int64, .shape = {3, 1}});
    check_each_change(on, {.call = sort_call::sort, .key = dtype::uint32, .shape = {1}, .in_place = true});
  });
}

TEST_CASE("sort: the forced bitonic sort at each change of kernel") {
  check_algorithm(sort_algorithm::bitonic);
}
TEST_CASE("sort: the forced radix sort at each change of kernel") { check_algorithm(sort_algorithm::radix); }

TEST_CASE("sort: strided and in place at each change of kernel") {
  on_affordable_rows([](const target& on) {
    for (const sort_call call : sort_calls) {
      for (const bool in_place : {false, true}) {
        check_each_change(on, {.call = call, .shape = {2, 1}, .strided = true, .in_place = in_place});
      }
    }
  });
}

TEST_CASE("sort: values of every width at each change of kernel") {
  on_affordable_rows([](const target& on) {
    for (const dtype value : value_types) {
      check_each_change(on, {.call = sort_call::sort_by_key, .payload = value, .shape = {2, 1}});
    }
  });
}

TEST_CASE("sort: bit ranges at each change of kernel") {
  on_affordable_rows([](const target& on) {
    for (const sort_call call : {sort_call::sort, sort_call::sort_by_key}) {
      check_each_change(on,
                        {.call = call, .key = dtype::uint32, .shape = {2, 1}, .options = {.bits = {3, 9}}});
      check_each_change(on, {.call = call, .key = dtype::uint64, .shape = {1}, .options = {.bits = {0, 45}}});
    }
  });
}

TEST_CASE("sort: hard distributions of keys alone") { check_distributions(sort_call::sort, dtype::uint32); }
TEST_CASE("sort: hard distributions with indices") {
  check_distributions(sort_call::argsort, dtype::float32);
}
TEST_CASE("sort: hard distributions of wide pairs") {
  check_distributions(sort_call::sort_by_key, dtype::int64);
}

TEST_CASE("sort: every key type with every value type") {
  on_each_device_and_miniature([](const target& on) {
    for (const dtype key : key_types) {
      for (const dtype value : key_types) {
        check_sort(on, {.call = sort_call::sort_by_key, .key = key, .payload = value, .shape = {3, 29}});
      }
    }
  });
}

TEST_CASE("sort: each pair of key and value widths on each path, for int8 keys") {
  check_value_widths(dtype::int8);
}
TEST_CASE("sort: each pair of key and value widths on each path, for bfloat16 keys") {
  check_value_widths(dtype::bfloat16);
}
TEST_CASE("sort: each pair of key and value widths on each path, for float32 keys") {
  check_value_widths(dtype::float32);
}
TEST_CASE("sort: each pair of key and value widths on each path, for int64 keys") {
  check_value_widths(dtype::int64);
}

TEST_CASE("sort: random shapes and strides and options from seed 1000") { check_random_cases(1000); }
TEST_CASE("sort: random shapes and strides and options from seed 2000") { check_random_cases(2000); }
TEST_CASE("sort: random shapes and strides and options from seed 3000") { check_random_cases(3000); }
TEST_CASE("sort: random shapes and strides and options from seed 4000") { check_random_cases(4000); }

TEST_CASE("sort: serial kernels with random shapes and strides and options from seed 5000") {
  on_serial_rows([](const target& on) {
    for (u64 seed = 5000; seed < 5400; ++seed) {
      sort_case c = random_case(seed, 12000);
      c.options.algorithm = sort_algorithm::automatic;
      check_sort(on, c);
    }
  });
}

TEST_CASE("sort: serial kernels on every distribution at each change of kernel") {
  on_serial_rows([](const target& on) {
    for (const distribution data : all_distributions) {
      check_each_change(on, {.call = sort_call::sort, .key = dtype::int64, .shape = {3, 1}, .data = data});
      check_each_change(on, {.payload = dtype::int64, .shape = {1}, .data = data});
    }
  });
}

TEST_CASE("sort: blocks of at most 896 or 256 or 64 threads") {
  on_each_device([](const target& on) {
    for (const auto& [threads, shared_bytes] : {std::pair{896U, 28000U}, {256U, 31000U}, {64U, 15000U}}) {
      detail::device_profile profile = on.profile;
      profile.row = on.q.device().is_gpu() ? profile.row : tuning_row::gpu;
      profile.max_threads = threads;
      profile.shared_bytes = shared_bytes;
      const target limited = with_profile(on, profile);
      CAPTURE(profile.max_threads);
      for (const i64 length : {1024, 5000, 40000}) {
        check_sort(limited, {.call = sort_call::argsort, .shape = {2, length}});
      }
    }
  });
}

// An OpenCL GPU has them built in throughout the suite, and a CPU only here.
TEST_CASE("sort: programs with specialization constants") {
  on_miniature_rows([](const target& on) {
    detail::device_profile profile = on.profile;
    profile.specializes = true;
    const target building = with_profile(on, profile);
    for (const i64 length : {60, 300, 3000}) {
      check_sort(building, {.call = sort_call::sort, .shape = {3, length}});
      check_sort(building, {.payload = dtype::int64, .shape = {3, length}, .strided = true});
      check_sort(building, {sort_call::sort_by_key, dtype::int32, dtype::bytes2, {3, length}});
    }
  });
}

TEST_CASE("sort: more lanes than a grid's second axis holds") {
  on_each_device_and_miniature([](const target& on) {
    for (const sort_algorithm algorithm : algorithms) {
      if (algorithm != sort_algorithm::automatic && on.profile.row == tuning_row::miniature) continue;
      check_sort(on, {.shape = {65536 + 3, 2}, .options = {.algorithm = algorithm}});
    }
  });
}

TEST_CASE("sort: long rows in place") {
  on_each_device([](const target& on) { check_sort(on, {.shape = {4, 129280}, .in_place = true}); });
}

TEST_SUITE("races") {
  TEST_CASE("sort: each kernel variant of float keys") { check_each_variant(dtype::float32, dtype::bytes4); }
  TEST_CASE("sort: each kernel variant of wide keys") { check_each_variant(dtype::int64, dtype::bytes16); }
  TEST_CASE("sort: each kernel variant of narrow keys") { check_each_variant(dtype::int8, dtype::bytes1); }

  // The miniature row's blocks are one warp, which cannot race with another.
  TEST_CASE("sort: blocks of several warps") {
    on_each_row({tuning_row::gpu}, [](const target& on) {
      for (const i64 length : {100, 900, 5000}) {
        for (const sort_call call : {sort_call::sort, sort_call::sort_by_key}) {
          check_sort(on, {.call = call, .shape = {2, length}, .data = distribution::zipf, .in_place = true});
        }
      }
    });
  }

  TEST_CASE("sort: the branches that the data chooses") {
    on_miniature_rows([](const target& on) {
      for (const distribution data :
           {distribution::uniform, distribution::sorted, distribution::mostly_zeros}) {
        for (const sort_call call : {sort_call::sort, sort_call::argsort}) {
          check_sort(on, {.call = call, .shape = {2500}, .data = data, .strided = true});
        }
      }
    });
  }

  TEST_CASE("sort: crowded bins and oversize buckets") {
    on_miniature_rows([](const target& on) {
      for (const sort_call call : {sort_call::sort, sort_call::argsort}) {
        // Equal keys, which are spread by position, and then distinct ones in one bin, which are merged.
        check_sort(on, {.call = call, .shape = {500}, .data = distribution::sixteen_values});
        std::vector<std::uint32_t> keys(500, ~0U);
        for (std::uint32_t i = 1; i < keys.size(); ++i) keys[i] = i * 211 % 499;
        check_sort(on, {.call = call}, {keys, {keys.size()}});

        // The longest lanes of one pass, whose few samples often leave a bucket over a tile:
        // first one of many distinct keys, and then one of few.
        keys.resize(std::size_t{4} * 1088);
        for (std::size_t i = 0; i < keys.size(); ++i) {
          const auto root = static_cast<std::uint32_t>(scramble(i) % 1000);
          keys[i] = root * root * root;
        }
        check_sort(on, {.call = call}, {keys, {4, 1088}});
        for (std::size_t i = 0; i < keys.size(); ++i) {
          keys[i] = std::min(static_cast<std::uint32_t>(scramble(i) % 7), 3U);
        }
        check_sort(on, {.call = call}, {keys, {4, 1088}});
      }
    });
  }
}

TEST_CASE("sort: the tiles of a small radix sort add up the counts without a scan" *
          doctest::test_suite("races")) {
  on_miniature_rows([](const target& row) {
    detail::device_profile profile = row.profile;
    profile.compute_units = 32;
    const target on = with_profile(row, profile);
    const sort_case c{.call = sort_call::sort_by_key, .key = dtype::uint8, .shape = {2, 4700}};
    REQUIRE(!record(on.profile, [&](const queue& q) { plan_sort_case(q, c); }).has("scan_chunks"));
    check_sort(on, c);
  });
}

}  // namespace lanesort::test
