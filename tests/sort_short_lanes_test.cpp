// Lanes of up to a few hundred keys on the rows of real GPUs. A few are ranked, many go through a network,
// and many lanes of one key are copied.

#include "common/sort/tuning.hpp"
#include "tests/support/recorder.hpp"
#include "tests/support/sort_case.hpp"

namespace lanesort::test {
namespace {

using detail::tuning_row;

void check_kernel(const target& on, const sort_case& c, const std::string& stem) {
  CHECK_MESSAGE(record(on.profile, [&](const queue& q) { plan_sort_case(q, c); }).has(stem), stem);
  check_sort(on, c);
}

// Draws all that does not choose the kernel.
sort_case varied_case(dtype key, sort_call call, i64 lanes, i64 length, u64 seed) {
  random_source random(seed);
  const bool columns = random.one_in(3);
  sort_case c{.call = call,
              .key = key,
              .payload = call == sort_call::sort_by_key
                             ? random.among(value_types)
                             : random.among(std::array{dtype::int32, dtype::int64}),
              .shape = columns ? dims{length, lanes} : dims{lanes, length},
              .options = {columns ? 0 : 1, random.one_in(2), random.among(nan_orders)},
              .data = random.one_in(2) ? distribution::special : random.among(all_distributions),
              .strided = random.one_in(2),
              .in_place = random.one_in(3),
              .seed = seed};
  if (is_unsigned_integer(key) && random.one_in(2)) c.options.bits = {2, 7};
  return c;
}

void on_gpu_row(const std::function<void(const target&)>& body) {
  on_each_row({tuning_row::gpu}, [&](const target& on) {
    if (on.profile.row != tuning_row::cpu) body(on);
  });
}

i64 longest_short_lane(const target& on) { return detail::sort_tunings[on.profile.row].network_length; }

}  // namespace

TEST_CASE("sort: a few short lanes of each length are ranked") {
  on_gpu_row([](const target& on) {
    u64 seed = 0;
    for (i64 length = 1; length <= longest_short_lane(on); ++length) {
      const dtype key = key_types.at(static_cast<std::size_t>(length) % key_types.size());
      for (const sort_call call : sort_calls)
        check_kernel(on, varied_case(key, call, 1 + 300 / length, length, ++seed), "rank_sort");
    }
  });
}

TEST_CASE("sort: ranked lanes that share warps and that span them" * doctest::test_suite("races")) {
  on_gpu_row([](const target& on) {
    for (const dims& shape : {dims{19, 9}, dims{3, 50}}) {
      for (const dtype key : {dtype::uint8, dtype::float64}) {
        check_kernel(on,
                     {.call = sort_call::sort_by_key,
                      .key = key,
                      .payload = dtype::bytes16,
                      .shape = shape,
                      .in_place = true},
                     "rank_sort");
      }
    }
  });
}

// With one compute unit, some thousand keys are many.
TEST_CASE("sort: many short lanes go through each network") {
  on_affordable_rows([](const target& row) {
    detail::device_profile small = row.profile;
    small.compute_units = 1;
    small.specializes = false;  // Otherwise OpenCL would build a program for nearly every case.
    const target on = with_profile(row, small);
    u64 seed = 0;
    for (const dtype key : affordable_types(on, {dtype::float32})) {
      for (const sort_call call : {sort_call::sort, sort_call::sort_with_indices, sort_call::sort_by_key}) {
        for (const i64 length :
             {2, 4, 5, 9, 13, 17, 19, 32, 33, 49, 64, 65, 73, 97, 128, 129, 145, 193, 256}) {
          if (length <= longest_short_lane(on))
            check_kernel(on, varied_case(key, call, 3 + 2000 / length, length, ++seed), "network_sort");
        }
      }
    }
  });
}

TEST_CASE("sort: many lanes of one key are copied") {
  on_miniature_rows([](const target& on) {
    u64 seed = 0;
    for (const sort_call call : sort_calls) {
      const char* stem = call == sort_call::argsort ? "clear_counters" : "copy";
      check_kernel(on, {.call = call, .shape = {30, 1, 11}, .options = {.axis = 1}}, stem);
      for (int turn = 0; turn < 12; ++turn) check_sort(on, varied_case(dtype::float32, call, 333, 1, ++seed));
    }
  });
}

}  // namespace lanesort::test
