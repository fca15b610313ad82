// Sorts whose lanes have lengths on the device.

#include "common/failure.hpp"
#include "tests/support/guarded.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/sort_case.hpp"

namespace lanesort::test {
namespace {

using detail::tuning_row;

// Lengths of every kind: negative, 0, tiny, anywhere, the whole lane and beyond it.
host_array draw_lengths(const sort_case& c, dtype type, random_source& random) {
  dims shape = c.shape;
  for (int axis = 0; c.options.axis.all() && axis < shape.size(); ++axis) shape[axis] = 1;
  for (const i64 axis : c.options.axis.list())
    shape[static_cast<int>(axis < 0 ? axis + shape.size() : axis)] = 1;
  host_array lengths(type, shape);
  const i64 n = count_of(c.shape) / lengths.size();
  for (i64 lane = 0; lane < lengths.size(); ++lane) {
    const std::array kinds{random.between(0, n), random.between(0, n) / 8, n + 1, i64{0}, n, i64{-3}, i64{1}};
    lengths.set_bits(lane, static_cast<u64>(kinds.at((c.seed + static_cast<u64>(lane)) % kinds.size())));
  }
  return lengths;
}

void check_lengths(const target& on, sort_case c) {
  INFO(detail::describe(c));
  random_source random(c.seed);
  const auto place = [&](const dims& shape) {
    return c.strided ? random_placement(shape, random) : dense_placement(shape);
  };
  const bool by_key = c.call == sort_call::sort_by_key;
  const host_array keys = make_data(c.key, c.shape, c.data, c.seed);
  const host_array values = make_data(c.payload, c.shape, distribution::special, ~c.seed);
  const host_array lengths = draw_lengths(c, c.seed % 2 == 0 ? dtype::int32 : dtype::int64, random);
  const guarded_view keys_in(on.q, keys, place(c.shape)), values_in(on.q, values, place(c.shape));
  const guarded_view keys_apart(on.q, c.key, c.shape, place(c.shape));
  const guarded_view payload_apart(on.q, c.payload, c.shape, place(c.shape));
  const guarded_view lengths_in(on.q, lengths, place(lengths.shape()));
  const guarded_view& keys_out = c.in_place ? keys_in : keys_apart;
  const guarded_view& payload_out = c.in_place ? values_in : payload_apart;

  // Each lane's prefix is sorted alone, and all else stays.
  host_array wanted_keys = keys_out.read(), wanted_payload = payload_out.read();
  const lane_map lanes(c.shape, c.options.axis);
  sort_options of_prefix = c.options;
  of_prefix.axis = -1;
  for (i64 lane = 0; lane < lanes.count; ++lane) {
    host_array prefix(c.key, {std::clamp<i64>(static_cast<i64>(lengths.value(lane)), 0, lanes.length)});
    if (prefix.size() == 0) continue;
    for (i64 i = 0; i < prefix.size(); ++i) prefix.copy_element(i, keys, lanes.position(lane, i));
    const host_array order =
        reference_order(prefix, of_prefix, c.writes_payload() ? tie_rule::by_position : tie_rule::by_bits);
    for (i64 i = 0; i < prefix.size(); ++i) {
      const i64 to = lanes.position(lane, i), from = lanes.position(lane, static_cast<i64>(order.bits(i)));
      if (c.writes_keys()) wanted_keys.copy_element(to, keys, from);
      if (c.writes_payload())
        by_key ? wanted_payload.copy_element(to, values, from) : wanted_payload.set_bits(to, order.bits(i));
    }
  }

  c.options.lengths = lengths_in.view();
  call_sort(on.q, c, keys_in.view(), values_in.view(), keys_out.view(), payload_out.view());
  check_same("keys_out", keys_out.read(), wanted_keys);
  check_same("payload_out", payload_out.read(), wanted_payload);
}

}  // namespace

TEST_CASE("sort lengths: keys and pairs on both sides of each change of kernel") {
  on_affordable_rows([](const target& on) {
    u64 seed = 0;
    for (const sort_call call : {sort_call::sort, sort_call::sort_by_key}) {
      sort_case c{.call = call, .shape = {7, 1}};
      for (const i64 length : lengths_around_changes(on.profile, c, on.q.device().is_gpu() ? 20000 : 7000)) {
        c.shape[1] = length;
        c.seed = ++seed;
        c.strided = seed % 3 == 0;
        c.in_place = seed % 4 == 0;
        c.data = all_distributions.at(seed % all_distributions.size());
        check_lengths(on, c);
      }
    }
  });
}

TEST_CASE("sort lengths: the serial kernels on every distribution") {
  on_serial_rows([](const target& on) {
    u64 seed = 0;
    for (const distribution data : all_distributions) {
      for (const i64 length : {9, 1100, 8100}) {
        ++seed;
        check_lengths(on, {.call = sort_calls.at(seed % sort_calls.size()),
                           .shape = {length == 8100 ? 2 : 7, length},
                           .data = data,
                           .strided = seed % 2 == 0,
                           .in_place = seed % 5 < 2,
                           .seed = seed});
      }
    }
  });
}

TEST_CASE("sort lengths: each algorithm, on any axes and strides") {
  on_each_row({tuning_row::miniature}, [](const target& on) {
    u64 seed = 0;
    for (const sort_algorithm algorithm :
         {sort_algorithm::automatic, sort_algorithm::radix, sort_algorithm::bitonic}) {
      for (const axes& lane : {axes(0), axes(1), axes(0, 2), axes(all_axes)}) {
        for (const sort_call call : {sort_call::sort_with_indices, sort_call::sort_by_key}) {
          ++seed;
          check_lengths(on, {.call = call,
                             .shape = {150, 9, 4},
                             .options = {.axis = lane, .descending = seed % 3 == 0, .algorithm = algorithm},
                             .strided = true,
                             .in_place = seed % 4 < 2,
                             .seed = seed});
        }
      }
    }
  });
}

TEST_CASE("sort lengths: narrow keys, wide keys and bit ranges") {
  on_each_row({tuning_row::miniature}, [](const target& on) {
    check_lengths(on, {.call = sort_call::sort, .key = dtype::uint8, .shape = {7, 5000}});
    check_lengths(on, {.call = sort_call::sort_by_key,
                       .key = dtype::uint64,
                       .shape = {7, 5000},
                       .options = {.bits = {0, 45}},
                       .in_place = true});
  });
}

TEST_CASE("sort lengths: short lanes in each order, whose keys tie with any padding") {
  on_miniature_rows([](const target& on) {
    for (const dtype key : {dtype::int32, dtype::float32}) {
      for (const sort_call call : {sort_call::sort, sort_call::sort_with_indices}) {
        for (const nan_order nans : nan_orders) {
          for (const bool descending : {false, true})
            check_lengths(on,
                          {.call = call, .key = key, .shape = {40, 4}, .options = {-1, descending, nans}});
        }
      }
    }
  });
}

TEST_CASE("sort lengths: a few short lanes and many, which different kernels take") {
  on_each_row({tuning_row::gpu}, [](const target& row) {
    detail::device_profile small = row.profile;
    small.compute_units = 1;
    const target on = with_profile(row, small);
    u64 seed = 0;
    for (const dims& shape : {dims{7, 1}, dims{7, 6}, dims{7, 101}, dims{70, 101}}) {
      for (const sort_call call : {sort_call::sort_with_indices, sort_call::sort_by_key}) {
        ++seed;
        check_lengths(
            on, {.call = call, .shape = shape, .strided = true, .in_place = seed % 4 < 2, .seed = seed});
      }
    }
  });
}

TEST_CASE("sort lengths: one entry serves all lanes") {
  on_each_device([](const target& on) {
    const array<int> keys = upload(on.q, std::vector{3, 2, 1, 6, 5, 4});
    const view<int> rows = keys.reshape({2, 3});
    sort(on.q, rows, rows, {.lengths = upload(on.q, std::vector{2}).reshape({})});
    CHECK(download(on.q, keys) == std::vector{2, 3, 1, 5, 6, 4});
  });
}

TEST_CASE("sort lengths: refusals") {
  on_each_device([](const target& on) {
    const array<int> keys(on.q, {2, 3}), flat(on.q, {6}), three(on.q, {3, 1}), offsets(on.q, {2});
    const array<float> real(on.q, {2, 1});
    check_refusal({"sort", "lengths", "[3, 1]", "[2, 1]"},
                  [&] { sort(on.q, keys, keys, {.lengths = three}); });
    check_refusal({"sort", "lengths", "float32"}, [&] { sort(on.q, keys, keys, {.lengths = real}); });
    check_refusal({"sort", "overlaps lengths"},
                  [&] { sort(on.q, keys, keys, {.lengths = keys.slice(1, 0, 1)}); });
    check_refusal({"segmented_sort", "lengths"},
                  [&] { segmented_sort(on.q, flat, offsets, flat, {.lengths = offsets.slice(0, 0, 1)}); });
  });
}

TEST_CASE("sort lengths: long lanes" * doctest::test_suite("large")) {
  on_each_gpu([](const target& on) {
    // These seeds draw 0 and a short length.
    check_lengths(on, {.call = sort_call::sort, .shape = {9'000'000}, .seed = 3});
    check_lengths(on, {.call = sort_call::sort_by_key, .shape = {3'000'000}, .seed = 1});
  });
}

}  // namespace lanesort::test
