// The sample sort on keys that mislead its samples: the result, and the work of the busiest block.

#include <optional>
#include <set>
#include <tuple>

#include "common/failure.hpp"
#include "common/runtime/queue_state.hpp"
#include "common/sort/kernels.hpp"
#include "tests/support/forwarding_queue.hpp"
#include "tests/support/recorder.hpp"
#include "tests/support/sort_case.hpp"

namespace lanesort::test {
namespace {

using namespace detail;

// Notes how each pass samples, and reads what the last one has left before the buckets are sorted.
class watching_queue final : public forwarding_queue {
 public:
  using forwarding_queue::forwarding_queue;

  std::vector<u32> samples;  // of each parent, by pass
  std::vector<u64> ends;
  oversize_lists lists{};
  std::vector<oversize_part> tiles;
  u32 bucket_bits = 0;
  u64 lanes = 0;  // to be set before a call

  void enqueue(const launch& work) override {
    if (work.variant.source == &sample_kernel) {
      const partition_arguments pass = from_bytes<sample_arguments>(work.arguments).pass;
      samples.push_back(u32{pass.oversampling} << pass.bucket_bits);
    }
    if (work.variant.source == &oversize_merge_kernel &&
        from_bytes<oversize_merge_arguments>(work.arguments).levels.first == 0) {
      const block_sort_arguments arguments = from_bytes<oversize_merge_arguments>(work.arguments).sort;
      const auto buffers = from_bytes<oversize_merge_buffers>(std::as_bytes(work.buffers));
      bucket_bits = arguments.bucket_bits;
      ends.resize(lanes << bucket_bits);
      read(buffers.bucket_ends, ends.data(), std::ssize(ends) * i64{sizeof(u64)});
      read(buffers.oversize, &lists, sizeof lists);
      tiles.resize(lists.limits.tile_room);
      read(buffers.oversize + sizeof lists, tiles.data(), std::ssize(tiles) * i64{sizeof(oversize_part)});
      tiles.resize(lists.tiles.parts);
    }
    forwarding_queue::enqueue(work);
  }
};

// Gives every key that a pass samples the least value left, so that all others stay in one bucket. After the
// first pass that is exact only where passes keep the order.
void plant_against_samples(host_array& keys, i64 length, const std::vector<u32>& samples) {
  for (i64 first = 0; first < keys.size(); first += length) {
    std::vector<i64> left;
    for (i64 i = first; i < first + length; ++i) left.push_back(i);
    for (std::size_t pass = 0; pass < samples.size(); ++pass) {
      const u64 part = sampled_part(left.size(), samples[pass]);
      for (u32 i = 0; i < samples[pass]; ++i) {
        i64& place = left[sampled_position(i, part, left.size())];
        if (place >= 0)
          keys.set_value(std::exchange(place, -1), is_float(keys.type())
                                                       ? -1e30 / static_cast<double>(pass + 1)
                                                       : static_cast<double>(pass + 1));
      }
      std::erase(left, -1);
    }
  }
}

// Each key of a bucket that exceeds a tile is in exactly one listed tile or stretch, and no bucket is merged
// too often. Returns the longest bucket.
u64 check_work_is_spread(const watching_queue& seen) {
  const oversize_limits& limits = seen.lists.limits;
  std::set<std::tuple<u64, u64, u64, u64>> wanted, listed;
  u64 longest = 0, passes = 0, stretches = 0;
  for (u64 bucket = 0; bucket < seen.ends.size(); ++bucket) {
    const u64 start = bucket % (u64{1} << seen.bucket_bits) == 0 ? 0 : seen.ends[bucket - 1];
    const u64 length = seen.ends[bucket] - start, tiles = divide_up<u64>(length, limits.tile);
    longest = std::max(longest, length);
    if (length <= limits.longest_unlisted) continue;
    if (length > limits.longest_merged || limits.radix_takes_all != 0)
      stretches += stretches_of(length, limits.least_stretch, limits.most_stretches);
    if (length > limits.longest_merged) continue;
    for (u64 i = 0; i < tiles; ++i) wanted.emplace(bucket >> seen.bucket_bits, start, length, i);
    passes = std::max<u64>(passes, log2_up(tiles));
  }
  for (const oversize_part& part : seen.tiles)
    listed.emplace(part.lane, part.bucket_start, part.bucket_length, part.index);
  CHECK((listed == wanted));
  CHECK(seen.tiles.size() == wanted.size());
  CHECK(seen.tiles.size() <= limits.tile_room);
  CHECK(seen.lists.tiles.levels == (wanted.empty() ? 0 : 1 + passes));
  CHECK(seen.lists.stretches.parts == stretches);
  CHECK((seen.lists.stretches.levels != 0) == (longest > limits.longest_merged));
  return longest;
}

struct watched_target {
  target on;
  const watching_queue& seen;
};

watched_target watch(const target& on, i64 lanes) {
  auto owned = std::make_unique<watching_queue>(on.q);
  watching_queue& seen = *owned;
  const target watched{queue_access::make(std::move(owned)), on.name, on.profile};
  queue_access::state(watched.q).profile = on.profile;
  seen.lanes = static_cast<u64>(lanes);
  return {watched, seen};
}

// Returns the longest bucket, in tiles, or nothing if the planner preferred the radix sort.
std::optional<u64> check_watched(const target& on, const sort_case& c, bool planted) {
  const auto [watched, seen] = watch(on, c.shape[0]);
  host_array keys = make_data(c.key, c.shape, c.data, c.seed);
  if (planted) {
    check_sort(watched, c, keys);
    plant_against_samples(keys, c.shape[1], seen.samples);
  }
  check_sort(watched, c, keys);
  if (seen.samples.empty() && on.profile.row != tuning_row::miniature) return {};
  return divide_up<u64>(check_work_is_spread(seen), seen.lists.limits.tile);
}

// With one launch for all levels, and with one for each. A CPU runs a block that has started to its end, and
// keeps its caches coherent, so its blocks can wait too.
void with_and_without_waits(const target& on, const std::function<void(const target&)>& body) {
  for (const bool waits : {true, false}) {
    if (waits && !on.profile.has_forward_progress && on.q.device().is_gpu()) continue;
    CAPTURE(waits);
    device_profile profile = on.profile;
    profile.has_forward_progress = waits;
    body(with_profile(on, profile));
  }
}

}  // namespace

TEST_CASE("oversize: a bucket that holds nearly a whole lane is merged or radix sorted" *
          doctest::test_suite("races")) {
  on_miniature_rows([](const target& row) {
    with_and_without_waits(row, [](const target& on) {
      for (const i64 length : {1000, 2600}) {
        CHECK(check_watched(on,
                            {.call = sort_call::sort_by_key,
                             .shape = {1, length},
                             .data = distribution::uniform,
                             .in_place = true},
                            true)
                  .value_or(0) >= (length > 1000 ? 5 : 2));
      }
    });
  });
}

TEST_CASE("oversize: keys built against the samples, for each call and width and each number of passes") {
  on_affordable_rows([](const target& row) {
    const bool miniature = row.profile.row == tuning_row::miniature;
    if (!miniature && row.profile.row != queue_access::state(row.q).backend->profile().row) return;
    with_and_without_waits(row, [&](const target& on) {
      u64 seed = 0;
      for (const i64 length :
           miniature ? std::vector<i64>{1050, 2400, 4000, 13000} : std::vector<i64>{70000, 400000, 2400000}) {
        for (const auto& [call, key, payload] : {std::tuple{sort_call::sort, dtype::uint32, dtype::int32},
                                                 {sort_call::argsort, dtype::float32, dtype::int64},
                                                 {sort_call::sort_with_indices, dtype::float32, dtype::int64},
                                                 {sort_call::sort_by_key, dtype::uint64, dtype::bytes16}}) {
          if (++seed % 2 != u64{on.profile.has_forward_progress} && length > 100000) continue;
          if (length > 1000000 && !on.profile.has_forward_progress) continue;
          const sort_case c{
              .call = call,
              .key = key,
              .payload = payload,
              .shape = {length < 100000 ? 3 : 1, length},
              .data = is_float(key) && seed % 3 == 0 ? distribution::special : distribution::uniform,
              .strided = seed % 5 == 0,
              .in_place = seed % 3 == 1,
              .seed = seed};
          INFO(describe(c));
          const std::optional tiles = check_watched(on, c, true);
          if (tiles && call != sort_call::sort && c.data == distribution::uniform) CHECK(*tiles >= 2);
        }
      }
    });
  });
}

TEST_CASE("oversize: a bucket of more tiles than the device has blocks") {
  on_miniature_rows([](const target& row) {
    device_profile small = row.profile;
    small.compute_units = 1;
    with_and_without_waits(with_profile(row, small), [](const target& on) {
      for (const dims& shape : {dims{1, 12000}, dims{2, 18000}}) {  // within the row's cache, and beyond it
        const sort_case c{.call = sort_call::sort_with_indices,
                          .key = dtype::float32,
                          .payload = dtype::int64,
                          .shape = shape,
                          .data = distribution::uniform};
        const auto [watched, seen] = watch(on, c.shape[0]);
        host_array keys = make_data(c.key, c.shape, c.data, c.seed);
        check_sort(watched, c, keys);
        plant_against_samples(keys, c.shape[1], seen.samples);
        check_sort(watched, c, keys);
        const oversize_limits& limits = seen.lists.limits;
        CHECK(check_work_is_spread(seen) > u64{limits.most_stretches} * limits.tile);
      }
    });
  });
}

TEST_CASE("oversize: a long bucket beside a middling one, with and without merges" *
          doctest::test_suite("races")) {
  on_miniature_rows([](const target& row) {
    for (const u32 compute_units : {1U, 8U}) {
      CAPTURE(compute_units);
      device_profile profile = row.profile;
      profile.compute_units = compute_units;
      with_and_without_waits(with_profile(row, profile), [&](const target& on) {
        constexpr i64 length = 4200;
        const sort_case c{.call = sort_call::sort_by_key,
                          .key = dtype::float32,
                          .shape = {2, length},
                          .data = distribution::uniform};
        const auto [watched, seen] = watch(on, c.shape[0]);
        host_array keys = make_data(c.key, c.shape, c.data, c.seed);
        check_sort(watched, c, keys);
        // Most of the second lane is one key, which needs no sorting, so its planted bucket is shorter.
        for (i64 i = 0; i < length; ++i) {
          if (i % 5 != 0) keys.set_value(length + i, -1e30);
        }
        plant_against_samples(keys, length, seen.samples);
        check_sort(watched, c, keys);
        CHECK(check_work_is_spread(seen) > seen.lists.limits.longest_merged);
        CHECK(!seen.tiles.empty());
        CHECK((seen.lists.limits.radix_takes_all != 0) == (compute_units > 1));
      });
    }
  });
}

TEST_CASE("oversize: the copies of a frequent key do not overfill the bucket beside theirs") {
  on_miniature_rows([](const target& on) {
    constexpr i64 length = 1000;
    constexpr u32 samples = 16;
    const sort_case c{.call = sort_call::sort_by_key, .key = dtype::float32, .shape = {1, length}};
    for (const bool mirrored : {false, true}) {
      CAPTURE(mirrored);
      // The sample has the key 3 from within the first of four buckets to within the third, which ends at 11.
      // So the third would get two sevenths of the 3s, but the keys up to 11 nearly fill it.
      const auto value = [&](double number) { return mirrored ? -number : number; };
      host_array keys = make_data(c.key, c.shape, c.data, c.seed);
      for (i64 i = 0; i < length; ++i) keys.set_value(i, value(i % 10 < 4 ? 3 : i % 10 < 9 ? 10.5 : 20));
      for (u32 i = 0; i < samples; ++i) {
        keys.set_value(static_cast<i64>(sampled_position(i, sampled_part(length, samples), length)),
                       value(i >= 3 && i < 10 ? 3 : i));
      }
      const auto [watched, seen] = watch(on, 1);
      check_sort(watched, c, keys);
      REQUIRE((seen.samples == std::vector<u32>{samples}));
      CHECK(check_work_is_spread(seen) <= seen.lists.limits.longest_unlisted);
    }
  });
}

TEST_CASE("oversize: on every distribution, no block gets more than a tile at a time") {
  on_affordable_rows([](const target& on) {
    for (const distribution data : all_distributions) {
      const i64 length = on.profile.row == tuning_row::miniature ? 4352 : 500000;
      check_watched(on,
                    {.call = sort_call::argsort, .payload = dtype::int64, .shape = {2, length}, .data = data},
                    false);
    }
  });
}

TEST_CASE("oversize: whole lanes are radix sorted, for each call, with any strides and in place" *
          doctest::test_suite("races")) {
  on_each_device([](const target& own) {
    if (!own.profile.has_forward_progress && own.q.device().is_gpu()) return;
    device_profile profile = own.profile;
    profile.row = tuning_row::gpu;
    profile.max_threads = 64;
    profile.compute_units = 2;
    profile.has_forward_progress = true;
    profile.has_quick_launches = false;
    const target on = with_profile(own, profile);
    u64 seed = 0;
    for (const sort_call call : sort_calls) {
      for (const bool in_place : {false, true}) {
        const sort_case c{.call = call,

                          .payload = call == sort_call::argsort ? dtype::int64 : dtype::int32,
                          .shape = {in_place ? 1 : 2, 1300},
                          .options = {.descending = in_place, .algorithm = sort_algorithm::radix},
                          .strided = ++seed % 3 == 0,
                          .in_place = in_place,
                          .seed = seed};
        REQUIRE(record(on.profile, [&](const queue& q) { plan_sort_case(q, c); }).has("list_lanes"));
        check_sort(on, c);
      }
    }
  });
}

}  // namespace lanesort::test
