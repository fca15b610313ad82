// The branches of the serial sorts that the data chooses.

#include <cstdint>

#include "common/sort/tuning.hpp"
#include "tests/support/recorder.hpp"
#include "tests/support/sort_case.hpp"

namespace lanesort::test {
namespace {

// Three times over, so that it is not split to give each core a part.
template <class Key>
void check_lane(const target& on, const sort_case& c, const std::vector<Key>& lane) {
  std::vector<Key> keys = lane;
  for (int copy = 1; copy < 3; ++copy) keys.insert(keys.end(), lane.begin(), lane.end());
  check_sort(on, c, {keys, {3, lane.size()}});
}

template <class Key>
std::vector<Key> keys_by(std::size_t count, const std::function<u64(u64)>& key_at) {
  std::vector<Key> keys(count);
  for (std::size_t i = 0; i < count; ++i) keys[i] = static_cast<Key>(key_at(i));
  return keys;
}

// The miniature row radix sorts so many keys of two bytes.
constexpr std::size_t long_lane = 2010;

std::vector<std::uint16_t> in_order(bool falls) {
  return keys_by<std::uint16_t>(long_lane, [=](u64 i) { return falls ? long_lane - i : i; });
}

}  // namespace

TEST_SUITE("races") {
  TEST_CASE("serial sort: lengths on both sides of each way to order a tile") {
    on_serial_rows([](const target& on) {
      for (const i64 length : {1, 2, 3, 4, 5, 8, 9, 16, 17, 64, 65, 192, 193, 500, 501}) {
        check_sort(on, {.shape = {length <= 17 ? 40 : 3, length}, .in_place = length % 2 == 0});
        check_sort(on, {sort_call::sort_by_key,
                        dtype::float64,
                        dtype::bytes16,
                        {3, length},
                        {},
                        distribution::special,
                        true});
      }
    });
  }

  TEST_CASE("serial sort: just as many distinct keys as a tally holds, and one more at the very end") {
    on_serial_rows([](const target& on) {
      auto keys = keys_by<std::uint32_t>(300, [](u64 i) { return scramble(i % 64); });
      check_lane(on, {}, keys);
      keys.back() = 7;
      check_lane(on, {}, keys);
    });
  }

  TEST_CASE("serial sort: wide keys that their highest 32 bits do not tell apart") {
    on_serial_rows([](const target& on) {
      // Groups of a few keys are finished by insertion, and larger ones by an odd or an even number of
      // passes.
      for (const u64 groups : {2U, 40U}) {
        for (const u64 low_values : {200U, 60000U}) {
          check_lane(on, {}, keys_by<u64>(300, [=](u64 i) {
                       return (scramble(i % groups) << 33) + scramble(i + 100) % low_values;
                     }));
        }
      }
    });
  }

  TEST_CASE("serial sort: a long lane that is in order or in reverse order") {
    on_serial_rows([](const target& on) {
      check_sort(on, {.key = dtype::uint16, .payload = dtype::int64}, {in_order(true), {long_lane}});
      check_sort(on, {.call = sort_call::sort_by_key, .strided = true}, {in_order(false), {long_lane}});
    });
  }
}

TEST_CASE("serial sort: a long lane that is in order but for one pair, or is sorted in place") {
  on_serial_rows([](const target& on) {
    const sort_case indices{.key = dtype::uint16, .payload = dtype::int64, .shape = {long_lane}};
    REQUIRE(record(on.profile, [&](const queue& q) { plan_sort_case(q, indices); }).has("serial_presorted"));
    const std::size_t piece = detail::serial_sort_tunings.miniature.piece, chunk = long_lane / 3;
    for (const bool falls : {false, true}) {
      const std::vector<std::uint16_t> keys = in_order(falls);
      check_sort(on, {.call = sort_call::sort_by_key, .in_place = true}, {keys, {long_lane}});

      // A tie breaks the trend of a falling lane, and a swap that of a rising one.
      for (const std::size_t at : {piece, chunk, long_lane - 1}) {
        auto broken = keys;
        broken[at] = keys[at - 1];
        if (!falls) broken[at - 1] = keys[at];
        check_sort(on, indices, {broken, {long_lane}});
      }
    }
  });
}

}  // namespace lanesort::test
