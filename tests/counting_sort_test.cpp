#include "tests/support/guarded.hpp"
#include "tests/support/recorder.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {
namespace {

using detail::tuning_row;

bool is_counted(const detail::device_profile& profile, dtype type, const dims& shape,
                const axes& along = -1) {
  const recording plan = record(profile, [&](const queue& q) {
    const device_array keys = make_array(q, type, shape);
    sort(q, keys.elements, keys.elements, {.axis = along});
  });
  return plan.has("count_keys");
}

struct sorted_keys {
  sorted_keys(const host_array& input, const sort_options& order)
      : keys(input),
        options(order),
        wanted(take_along(keys, reference_order(keys, options, tie_rule::by_bits), options.axis)) {}

  host_array keys;
  sort_options options;
  host_array wanted;
};

// Out of place between any two layouts, and then in place.
void check_sorted(const queue& q, const sorted_keys& given, random_source& random) {
  const host_array& keys = given.keys;
  const auto place = [&] {
    const placement dense{dense_strides(keys.shape()), random.between(0, 15)};
    return random.one_in(2) ? dense : random_placement(keys.shape(), random);
  };
  const guarded_view input(q, keys, place());
  const guarded_view output(q, keys.type(), keys.shape(), place());
  sort(q, input.view(), output.view(), given.options);
  check_same("sorted", output.read(), given.wanted);
  input.check_untouched("keys");
  sort(q, input.view(), input.view(), given.options);
  check_same("sorted in place", input.read(), given.wanted);
}

sort_options random_order(random_source& random, const axes& along) {
  return {.axis = along, .descending = random.one_in(2), .nans = random.among(nan_orders)};
}

}  // namespace

TEST_CASE("counting sort: bytes in several chunks, tables and tiles" * doctest::test_suite("races")) {
  on_each_device([](const target& own) {
    for (const tuning_row row : {tuning_row::miniature, tuning_row::cpu}) {
      detail::device_profile profile = own.profile;
      profile.row = row;
      const target on = with_profile(own, profile);
      const dims shape{2, 2100};
      random_source random(1);
      REQUIRE(is_counted(on.profile, dtype::int8, shape));
      check_sorted(on.q, {make_data(dtype::int8, shape, distribution::special, 1), {}}, random);
    }
  });
}

TEST_CASE("counting sort: every narrow type, order, layout and distribution") {
  on_miniature_rows([](const target& on) {
    random_source random(2);
    for (const dtype type : key_types) {
      if (size_of(type) > 2) continue;
      for (const distribution kind : all_distributions) {
        INFO(name_of(type), ", ", kind);
        const dims shape{random.between(1, 2), random.between(4500, 6000)};
        REQUIRE(is_counted(on.profile, type, shape));
        check_sorted(on.q, {make_data(type, shape, kind, random.bits()), random_order(random, -1)}, random);
      }
    }
    for (const axes& along : {axes{0}, axes{0, 2}, axes{all_axes}}) {
      const dims shape{1600, 9, 3};
      REQUIRE(is_counted(on.profile, dtype::uint8, shape, along));
      check_sorted(on.q, {make_data(dtype::uint8, shape, distribution::zipf, 3), random_order(random, along)},
                   random);
    }
  });
}

TEST_CASE("counting sort: long lanes with each tuning row, and with little shared memory") {
  const sorted_keys halves(make_data(dtype::float16, {2, 530001}, distribution::special, 4),
                           {.descending = true});
  const sorted_keys bytes(make_data(dtype::uint8, {3, 70001}, distribution::mostly_zeros, 5), {});
  on_each_row({tuning_row::hopper, tuning_row::gpu, tuning_row::cpu}, [&](const target& full) {
    for (const detail::u32 shared_bytes : {15000U, 47000U, 230000U}) {
      CAPTURE(shared_bytes);
      detail::device_profile profile = full.profile;
      profile.shared_bytes = shared_bytes;
      profile.compute_units = std::min(profile.compute_units, 32U);
      const target on = with_profile(full, profile);
      random_source random(shared_bytes);
      for (const sorted_keys* given : {&halves, &bytes}) {
        const bool counted = is_counted(on.profile, given->keys.type(), given->keys.shape());
        CHECK((counted || (given == &halves && on.profile.shared_bytes < 32768)));
        if (counted) check_sorted(on.q, *given, random);
      }
    }
  });
}

TEST_CASE("counting sort: a run of more than 2^32 keys" * doctest::test_suite("large")) {
  on_each_gpu([](const target& on) {
    constexpr i64 length = (i64{1} << 32) + 1000;
    if (on.profile.max_allocation < length) return;
    const array<std::uint8_t> keys(on.q, {length});
    copy(on.q, upload(on.q, std::vector<std::uint8_t>{7}), keys);
    copy(on.q, upload(on.q, std::vector<std::uint8_t>{9, 8}), keys.slice(0, 0, 2));
    copy(on.q, upload(on.q, std::vector<std::uint8_t>{3, 200}), keys.slice(0, length - 2, length));
    sort(on.q, keys, keys);
    CHECK(download(on.q, keys.slice(0, 0, 3)) == std::vector<std::uint8_t>{3, 7, 7});
    CHECK(download(on.q, keys.slice(0, length - 4, length)) == std::vector<std::uint8_t>{7, 8, 9, 200});
  });
}

}  // namespace lanesort::test
