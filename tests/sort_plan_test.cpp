// The sorts' plans for devices that are not present. The recorder holds each launch to the device's limits.

#include "common/failure.hpp"
#include "tests/support/recorder.hpp"
#include "tests/support/sort_case.hpp"

namespace lanesort::test {
namespace {

recording plan_of(const detail::device_profile& profile, const sort_case& c) {
  return record(profile, [&](const queue& q) { plan_sort_case(q, c); });
}

}  // namespace

TEST_CASE("sort plan: fits each device for any types and lengths") {
  on_known_devices([](const detail::device_profile& profile) {
    random_source random(1);
    for (int i = 0; i < 4000; ++i) {
      sort_case c{
          .call = random.among(sort_calls), .key = random.among(key_types), .in_place = random.one_in(2)};
      if (c.call == sort_call::sort_by_key) {
        c.payload = random.among(std::array{dtype::bytes1, dtype::bytes4, dtype::bytes8, dtype::bytes16});
      }
      c.shape = random_shape(random, static_cast<int>(random.between(1, 3)), i64{1} << random.between(1, 25));
      c.options = {.axis = random.between(-1, 0),
                   .algorithm = static_cast<sort_algorithm>(random.between(0, 2))};
      INFO(detail::describe(c));
      CHECK_NOTHROW(plan_of(profile, c));
    }
  });
}

TEST_CASE("sort plan: many long lanes are sorted together") {
  on_known_devices([](const detail::device_profile& profile) {
    CHECK(plan_of(profile, {.shape = {500, 100000}}).launches.size() < 50);
  });
}

TEST_CASE("sort plan: a few columns are copied apart only if they are long") {
  const auto copies = [](dtype key, const dims& shape) {
    return plan_of(known_devices().front().profile, {.key = key, .shape = shape, .options = {.axis = -2}})
        .has("copy");
  };
  CHECK(copies(dtype::float32, {5000000, 3}));
  CHECK(copies(dtype::int16, {5000000, 2}));
  CHECK(!copies(dtype::float32, {5000000, 2}));
  CHECK(!copies(dtype::float32, {30000, 5}));
  CHECK(copies(dtype::float32, {5000, 64}));
  CHECK(!copies(dtype::float32, {2000, 64}));
  CHECK(copies(dtype::float32, {16000, 10}));
  CHECK(!copies(dtype::float32, {10000, 300, 3}));
}

TEST_CASE("sort plan: a partition takes large blocks only where small ones would write short pieces") {
  const auto threads = [](const dims& shape) {
    const recording plan =
        plan_of(known_devices().front().profile, {.call = sort_call::sort_by_key, .shape = shape});
    const auto reorder = std::ranges::find_if(plan.launches, [](const recorded_launch& each) {
      return std::string_view(each.variant.source->stem) == "reorder";
    });
    REQUIRE(reorder != plan.launches.end());
    return reorder->grid.threads;
  };
  CHECK(threads({256, 131072}) == 256);
  CHECK(threads({1 << 28}) == 512);
}

TEST_CASE("sort plan: the bitonic sort of keys alone takes no scratch") {
  on_known_devices([](const detail::device_profile& profile) {
    for (const dtype key : key_types) {
      for (const i64 length : {5, 3000, 10000019}) {
        const sort_case c{.call = sort_call::sort,
                          .key = key,
                          .shape = {length, 3},
                          .options = {.axis = 0, .algorithm = sort_algorithm::bitonic}};
        CHECK(plan_of(profile, c).scratch_bytes == 0);
      }
    }
  });
}

TEST_CASE("sort plan: scratch grows linearly past 2^32 elements") {
  detail::device_profile h100 = known_devices().front().profile;
  h100.max_allocation = i64{1} << 50;
  for (const sort_call call : sort_calls) {
    for (const i64 lanes : {1, 1000}) {
      for (i64 count = 1 << 24; count <= i64{1} << 34; count *= 2) {
        const sort_case c{.call = call, .payload = dtype::int64, .shape = {lanes, count / lanes}};
        INFO(detail::describe(c));
        const i64 operand_bytes = count * (c.writes_payload() ? 12 : 4);
        CHECK(plan_of(h100, c).scratch_bytes <= 3 * operand_bytes);
      }
    }
  }
}

}  // namespace lanesort::test
