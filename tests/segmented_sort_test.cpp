#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "common/sort/segmented.hpp"
#include "tests/support/guarded.hpp"
#include "tests/support/recorder.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/segments.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {
namespace {

// Where each output element comes from, or -1 outside every segment.
numbers reference_sources(const host_array& keys, const numbers& offsets, const key_comparison& order) {
  std::vector<key_comparison::key> decoded;
  for (i64 i = 0; i < keys.size(); ++i) decoded.push_back(order.decode(keys.bits(i)));
  numbers sources(decoded.size(), -1);
  for_each_segment(offsets, keys.size(), [&](i64 begin, i64 end) {
    std::iota(sources.begin() + begin, sources.begin() + end, begin);
    std::stable_sort(sources.begin() + begin, sources.begin() + end,
                     [&](i64 a, i64 b) { return order.before(decoded.begin()[a], decoded.begin()[b]); });
  });
  return sources;
}

host_array gathered(host_array out, const host_array& input, const numbers& sources) {
  for (i64 i = 0; i < out.size(); ++i) {
    if (const i64 source = sources.begin()[i]; source >= 0) out.copy_element(i, input, source);
  }
  return out;
}

struct scenario {
  host_array keys;
  numbers offsets;
  std::optional<dtype> value_type = dtype::uint32;
  sort_options options = {};
  u64 seed = 0;  // for the layouts, the offsets' type and whether to sort in place
};

void check_segments(const queue& q, const scenario& given) {
  random_source random(given.seed);
  const dims& shape = given.keys.shape();
  const auto place = [&](const dims& of) {
    return random.one_in(2) ? dense_placement(of) : random_placement(of, random);
  };
  const bool narrow =
      random.one_in(2) && std::ranges::all_of(given.offsets, [](i64 at) { return std::in_range<int>(at); });
  const host_array bounds(given.offsets, {given.offsets.size()});
  const guarded_view offsets(q, narrow ? bounds.converted(dtype::int32) : bounds, place(bounds.shape()));

  std::vector<host_array> data{given.keys};
  if (given.value_type) {
    data.push_back(make_data(*given.value_type, shape, distribution::uniform, given.seed));
  }
  std::vector<guarded_view> inputs, separate;
  std::vector<const guarded_view*> outputs;
  std::vector<host_array> before;
  for (const host_array& each : data) {
    inputs.emplace_back(q, each, place(shape));
    separate.emplace_back(q, each.type(), shape, place(shape));
  }
  for (std::size_t k = 0; k < data.size(); ++k) {
    outputs.push_back(random.one_in(3) ? &inputs[k] : &separate[k]);
    before.push_back(outputs[k]->read());
  }

  if (given.value_type) {
    segmented_sort_by_key(q, inputs[0].view(), inputs[1].view(), offsets.view(), outputs[0]->view(),
                          outputs[1]->view(), given.options);
  } else {
    segmented_sort(q, inputs[0].view(), offsets.view(), outputs[0]->view(), given.options);
  }

  const tie_rule ties = given.value_type ? tie_rule::by_position : tie_rule::by_bits;
  const numbers sources =
      reference_sources(given.keys, given.offsets, {given.keys.type(), given.options, ties});
  offsets.check_untouched("offsets");
  for (std::size_t k = 0; k < data.size(); ++k) {
    check_same(k == 0 ? "keys" : "values", outputs[k]->read(), gathered(before[k], data[k], sources));
    if (outputs[k] != &inputs[k]) inputs[k].check_untouched("an input");
  }
}

host_array keys_for(const numbers& offsets, dtype type, distribution kind = distribution::special) {
  return make_data(type, {offsets.back() + 3}, kind, offsets.size());
}

// Lengths of every order of magnitude up to `longest`, and empty ones.
numbers ragged_lengths(random_source& random, int count, i64 longest) {
  numbers lengths{longest};
  for (int i = 1; i < count; ++i) lengths.push_back(random.between(0, longest >> random.between(0, 10)));
  std::swap(lengths[0], lengths.begin()[random.between(0, count - 1)]);
  return lengths;
}

void check_random_segments(const target& on) {
  for (u64 seed = 0; seed < 6 * key_types.size(); ++seed) {
    CAPTURE(seed);
    random_source random(seed);
    const dtype type = key_types[seed % key_types.size()];
    const numbers offsets =
        offsets_of(ragged_lengths(random, 20, random.between(5000, 10000)), random.between(0, 5));
    scenario given{
        keys_for(offsets, type, random.one_in(3) ? distribution::special : random.among(all_distributions)),
        offsets,
        {}};
    if (seed % 6 != 5) given.value_type = value_types[seed % 6];
    given.seed = seed;
    given.options.descending = random.one_in(2);
    given.options.nans = random.among(nan_orders);
    if (is_unsigned_integer(type) && random.one_in(2)) given.options.bits = {2, 8 * size_of(type) - 3};
    check_segments(on.q, given);
  }
}

}  // namespace

TEST_CASE("segmented sort: the typed calls") {
  on_each_device_and_miniature([](const target& on) {
    const auto keys = upload(on.q, std::vector<float>{9, 3, 1, 2, 5, 4, 5, 0});
    const auto values = upload(on.q, std::vector<int>{0, 1, 2, 3, 4, 5, 6, 7});
    const auto offsets = upload(on.q, std::vector<int>{1, 4, 4, 7});
    const auto sorted = upload(on.q, std::vector<float>(8, -1));
    segmented_sort(on.q, keys, offsets, sorted);
    CHECK(download(on.q, sorted) == std::vector<float>{-1, 1, 2, 3, 4, 5, 5, -1});
    segmented_sort_by_key(on.q, keys, values, offsets, keys, values, {.descending = true});
    CHECK(download(on.q, keys) == std::vector<float>{9, 3, 2, 1, 5, 5, 4, 0});
    CHECK(download(on.q, values) == std::vector<int>{0, 1, 3, 2, 4, 6, 5, 7});
  });
}

TEST_CASE("segmented sort: teams, tiles and merges" * doctest::test_suite("races")) {
  on_miniature_rows([](const target& on) {
    const numbers offsets = offsets_of({3, 0, 12, 1, 30, 9, 70, 2200, 5}, 2);
    check_segments(on.q, {keys_for(offsets, dtype::float32), offsets});
    check_segments(
        on.q, {.keys = keys_for(offsets, dtype::int16), .offsets = offsets, .value_type = {}, .seed = 3});
  });
}

TEST_CASE("segmented sort: lengths around every change of team, block and merge pass") {
  on_each_row([](const target& on) {
    numbers lengths;
    const auto add_around = [&](i64 length) {
      lengths.insert(lengths.end(), {length - 1, length, length + 1});
    };
    add_around(1);
    for (i64 length = detail::team_items; length <= 256; length *= 2) add_around(length);
    for (i64 length = i64{detail::tile_items} * detail::WARP; length < 40000; length *= 2) add_around(length);
    const numbers offsets = offsets_of(lengths);
    check_segments(on.q, {keys_for(offsets, dtype::float32), offsets});

    // The plan itself changes with the number of keys.
    const auto call = [](const queue& q, i64 size) {
      const array<float> keys(q, {size});
      segmented_sort(q, keys, array<int>(q, {2}), keys);
    };
    for (const i64 changed : lengths_where_kernels_change(on.profile, 20000, call)) {
      for (const i64 size : {changed - 1, changed}) {
        CAPTURE(size);
        check_segments(on.q, {make_data(dtype::float32, {size}, distribution::special, 1), {0, size}, {}});
      }
    }
  });
}

TEST_CASE("segmented sort: every key type, value width, order, layout and distribution") {
  on_each_device_and_miniature([](const target& on) {
    if (!runs_serially(on.profile)) check_random_segments(on);
  });
}

TEST_CASE("segmented sort: serial kernels with random types and strides and options from seed 0") {
  on_serial_rows(check_random_segments);
}

TEST_CASE("segmented sort: serial tiles and merges around the ends of spans" * doctest::test_suite("races")) {
  on_serial_rows([](const target& on) {
    const i64 tile = detail::serial_sort_tunings.miniature.longest_tile;
    const i64 span = tile - tile % detail::serial_sort_tunings.miniature.piece;
    for (const i64 first : {i64{0}, span - 1, span + 1}) {
      const numbers offsets =
          offsets_of({span, 0, 0, tile + 1, 2 * tile, 3, tile, 1, 4 * tile + 1, 30, 0}, first);
      check_segments(
          on.q,
          {.keys = keys_for(offsets, dtype::float32), .offsets = offsets, .seed = static_cast<u64>(first)});
    }
  });
}

TEST_CASE("segmented sort: very many tiny segments beside a huge one") {
  on_each_device_and_miniature([](const target& on) {
    const int count = on.q.device().is_gpu() ? 2000000 : 100000;
    random_source random(1);
    numbers lengths;
    for (int i = 0; i < count; ++i) lengths.push_back(i == count / 3 ? count : random.between(0, 3));
    const numbers offsets = offsets_of(lengths);
    check_segments(on.q, {keys_for(offsets, dtype::uint32, distribution::zipf), offsets});
  });
}

TEST_CASE("segmented sort: offsets are clamped, and a segment that ends before it starts is empty") {
  const auto check = [](const target& on) {
    constexpr i64 huge = std::numeric_limits<i64>::max();
    const host_array keys = make_data(dtype::float32, {3000}, distribution::special, 1);
    for (const numbers& offsets : {numbers{5},
                                   {-7, 10, 2500, 9000},
                                   {-huge - 1, huge},
                                   {2000, 100, 900},
                                   {2900, 5000, 7, 60, -1},
                                   {4000, 5000}}) {
      check_segments(on.q, {.keys = keys, .offsets = offsets, .seed = offsets.size()});
    }
  };
  on_each_row(check);
  on_serial_rows(check);
}

TEST_CASE("segmented sort: an offset below an earlier one counts as the largest earlier one") {
  const auto check = [](const target& on) {
    const auto six = upload(on.q, std::vector{5, 4, 3, 2, 1, 0});
    segmented_sort(on.q, six, upload(on.q, std::vector{0, 4, 2, 6}), six);
    CHECK(download(on.q, six) == std::vector{2, 3, 4, 5, 0, 1});

    const host_array keys = make_data(dtype::float32, {30000}, distribution::special, 1);
    for (const i64 count : {6, 400, 5000, 70000}) {
      for (u64 seed = 0; seed < 3; ++seed) {
        INFO(count, " offsets, seed ", seed);
        random_source random(seed);
        // One spike in rising offsets, rising offsets with noise, or noise alone.
        numbers offsets;
        for (i64 i = 0; i < count; ++i) {
          const i64 rising = i * 29000 / count;
          offsets.push_back(seed == 0   ? rising
                            : seed == 1 ? rising + random.between(0, 300)
                                        : random.between(0, 29000));
        }
        offsets.begin()[count / 3] = 20000;
        check_segments(on.q, {.keys = keys, .offsets = offsets, .seed = seed + static_cast<u64>(count)});
      }
    }
  };
  on_each_row(check);
  on_serial_rows(check);
}

TEST_CASE("segmented sort: refusals") {
  on_each_device([](const target& on) {
    const queue& q = on.q;
    const auto keys = upload(q, std::vector<int>{3, 2, 1, 0});
    const auto offsets = upload(q, std::vector<int>{0, 1, 2, 4});
    const guarded_view guarded(q, dtype::int32, {4}, dense_placement({4}));
    const any_view& out = guarded.view();
    const array<float> floats(q, {4});
    const auto refused = [&](const char* cause, const any_view& in, const any_view& bounds,
                             const any_view& to, const sort_options& options = {}) {
      check_refusal({"segmented_sort: ", cause}, [&] { segmented_sort(q, in, bounds, to, options); });
    };
    refused("rank 1, but has shape [2, 2]", keys.reshape({2, 2}), offsets, out.reshape({2, 2}));
    refused("float32", keys, floats, out);
    refused("[n + 1]", keys, offsets.slice(0, 0, 0), out);
    refused("[2, 2]", keys, offsets.reshape({2, 2}), out);
    refused("[3]", keys, offsets, out.slice(0, 0, 3));
    refused("float32", floats, offsets, out);
    refused("offsets", keys, offsets, offsets);
    refused("axis", keys, offsets, out, {.axis = 1});
    refused("automatic", keys, offsets, out, {.algorithm = sort_algorithm::radix});
    refused("unsigned", keys, offsets, out, {.bits = {0, 4}});
    check_refusal({"segmented_sort_by_key: ", "values", "[2]"},
                  [&] { segmented_sort_by_key(q, keys, floats.slice(0, 0, 2), offsets, out, floats); });
    guarded.check_untouched("keys_out");
    segmented_sort(q, keys.slice(0, 0, 0), offsets, keys.slice(0, 0, 0));
  });
}

TEST_CASE("segmented sort: plans fit every device, with little more scratch than the input") {
  on_known_devices([](const detail::device_profile& profile) {
    for (const dtype type : {dtype::uint8, dtype::float32, dtype::float64}) {
      INFO(name_of(type));
      constexpr i64 size = 1 << 22;
      const recording plan = record(profile, [&](const queue& q) {
        const device_array keys = make_array(q, type, {size});
        const device_array values = make_array(q, dtype::bytes16, {size});
        segmented_sort_by_key(q, keys.elements, values.elements, array<int>(q, {size}), keys.elements,
                              values.elements);
      });
      CHECK(plan.scratch_bytes <= size * (size_of(type) + 16 + 1));
    }
  });
}

}  // namespace lanesort::test
