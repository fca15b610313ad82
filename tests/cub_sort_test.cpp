// The step that hands a radix sort to CUB.

#include "tests/support/recorder.hpp"
#include "tests/support/sort_case.hpp"

namespace lanesort::test {
namespace {

sort_case radix_case(dtype key, i64 length) {
  return {.call = sort_call::sort_by_key,
          .key = key,
          .shape = {length},
          .options = {.algorithm = sort_algorithm::radix}};
}

bool calls_cub(const detail::device_profile& profile, const sort_case& c) {
  return record(profile, [&](const queue& q) { plan_sort_case(q, c); }).has("cub_sort");
}

}  // namespace

TEST_CASE("cub sort: takes one long lane of integers, and only where the backend has CUB") {
  detail::device_profile profile = known_devices().front().profile;
  const sort_case plain = radix_case(dtype::int32, 1 << 24);
  CHECK_FALSE(calls_cub(profile, plain));
  profile.has_cub = true;
  CHECK(calls_cub(profile, plain));
  for (const auto change : std::initializer_list<void (*)(sort_case&)>{
           [](sort_case& c) { c.key = dtype::float32; }, [](sort_case& c) { c.key = dtype::boolean; },
           [](sort_case& c) {
             c.shape = {2, 1 << 24};
           },
           [](sort_case& c) { c.shape = {1000}; },
           [](sort_case& c) { c.call = sort_call::sort_with_indices; },
           [](sort_case& c) { c.payload = dtype::bytes16; }, [](sort_case& c) { c.options = {}; }}) {
    sort_case c = plain;
    change(c);
    INFO(c);
    CHECK_FALSE(calls_cub(profile, c));
  }
}

TEST_CASE("cub sort: gives the stable order for each type, direction and range of bits") {
  on_miniature_rows([](const target& on) {
    if (!on.profile.has_cub) return;
    for (const dtype key :
         {dtype::uint8, dtype::uint16, dtype::uint32, dtype::int32, dtype::uint64, dtype::int64}) {
      for (int variant = 0; variant < 48; ++variant) {
        sort_case c = radix_case(key, variant % 2 == 0 ? 1001 : 40003);
        c.options.descending = variant / 2 % 2 != 0;
        if (variant / 4 % 2 != 0 && is_unsigned_integer(key)) c.options.bits = {3, 8 * size_of(key) - 2};
        c.data = variant / 8 % 2 == 0 ? distribution::special : distribution::uniform;
        c.payload = variant / 16 == 0 ? dtype::float32 : dtype::int64;
        if (variant / 16 == 2) c.call = sort_call::sort;
        INFO(c);
        CHECK(calls_cub(on.profile, c) == (c.writes_payload() || size_of(key) >= 4));
        check_sort(on, c);
        c.in_place = true;
        check_sort(on, c);
      }
    }
  });
}

}  // namespace lanesort::test
