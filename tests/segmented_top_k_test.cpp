#include "tests/support/refusal.hpp"
#include "tests/support/segments.hpp"
#include "tests/top_k_check.hpp"

namespace lanesort::test {
namespace {

using detail::tuning_row;

// The seed chooses the order, the layouts and the types of offsets and indices.
void check_selection(const queue& q, const host_array& data, const numbers& offsets, i64 k, u64 seed,
                     const std::optional<host_array>& mask = {}) {
  INFO(name_of(data.type()), " ", data.size(), " in ", offsets.size() - 1, " segments, k = ", k, ", mask ",
       mask.has_value());
  random_source random(seed);
  const dims shape{offsets.size() - 1, k};
  const guarded_view keys(q, data, any_placement(data.shape(), random)),
      bounds = placed_offsets(q, offsets, random);
  const guarded_view keys_out(q, data.type(), shape, any_placement(shape, random));
  const dtype index_type = random.one_in(2) ? dtype::int32 : dtype::int64;
  const guarded_view indices_out(q, index_type, shape, any_placement(shape, random));
  top_k_options options{.largest = random.one_in(2), .nans = random.among(nan_orders)};
  std::optional<guarded_view> valid;
  if (mask) options.valid = valid.emplace(q, *mask, any_placement(mask->shape(), random)).view();
  segmented_top_k(q, keys.view(), bounds.view(), keys_out.view(), indices_out.view(), options);

  const host_array wanted =
      reference_segmented_top_k(data, offsets, k, {-1, options.largest, options.nans}, mask);
  check_same("indices", indices_out.read(), wanted.converted(index_type));
  const host_array flat = selected_keys(data, wanted.as(dtype::int64, {wanted.size()}), 0, options.largest);
  check_same("keys", keys_out.read(), flat.as(data.type(), shape));
  keys.check_untouched("keys");
}

void check_random_selections(const target& on, u64 count, i64 most_keys, i64 most_k) {
  for (u64 seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    random_source random(seed);
    const i64 size = random.between(1, most_keys), k = random.between(1, random.one_in(3) ? most_k : 20);
    const host_array keys = make_data(random.among(affordable_types(on, {dtype::int16, dtype::float32})),
                                      {size}, random.among(all_distributions), seed);
    std::optional<host_array> mask;
    if (random.one_in(2)) mask = random_mask(random, {size});
    check_selection(on.q, keys, random_offsets(random, size, 2 * most_keys / k), k, seed, mask);
  }
}

}  // namespace

TEST_CASE("segmented_top_k: random calls give the first k of each segment's stable sort") {
  on_affordable_rows([](const target& on) {
    const bool miniature = on.profile.row == tuning_row::miniature;
    check_random_selections(on, miniature ? 100 : 25, miniature ? 6000 : 40000, 100);
  });
}

TEST_CASE("segmented_top_k: random calls on long arrays" * doctest::test_suite("large")) {
  on_each_gpu([](const target& on) { check_random_selections(on, 6, 1 << 19, 1000); });
}

TEST_CASE("segmented_top_k: lengths on both sides of each power of two") {
  on_each_row({tuning_row::miniature}, [](const target& on) {
    numbers lengths{0};
    for (i64 power = 2; power <= (on.profile.row == tuning_row::miniature ? 1024 : 8192); power *= 2) {
      lengths.insert(lengths.end(), {power - 1, power, power + 1});
    }
    const numbers offsets = offsets_of(lengths, 1);
    random_source random(1);
    for (const i64 k : {1, 10, 100}) {
      const host_array keys = make_data(dtype::float32, {offsets.back() + 2},
                                        k == 10 ? distribution::special : distribution::sixteen_values, 1);
      check_selection(on.q, keys, offsets, k, random.bits());
      check_selection(on.q, keys, offsets, k, random.bits(), random_mask(random, keys.shape()));
    }
  });
}

TEST_CASE("segmented_top_k: teams that prune, also when one thread holds all the best") {
  on_each_row({tuning_row::miniature, tuning_row::hopper}, [](const target& on) {
    const bool miniature = on.profile.row == tuning_row::miniature;
    const numbers offsets = offsets_of({17, 32, 33, 64, 65, 100, 128, 129, 255, 256, 257, 512, 20, 200}, 1);
    random_source random(2);
    host_array striped(dtype::float32, {offsets.back()});
    for (i64 i = 0; i < striped.size(); ++i) striped.set_bits(i, static_cast<u64>(i % 32 * 1000 + i % 7));
    for (const i64 k : miniature ? numbers{1, 2} : numbers{2, 10, 21}) {
      for (const host_array& keys :
           {striped, make_data(dtype::float32, striped.shape(), distribution::all_equal, 1),
            make_data(dtype::float32, striped.shape(), distribution::special, 1)}) {
        check_selection(on.q, keys, offsets, k, random.bits());
        host_array rare(dtype::boolean, keys.shape());
        for (i64 i = 0; i < rare.size(); i += 29) rare.set_bits(i, 1);
        check_selection(on.q, keys, offsets, k, random.bits(), rare);
      }
    }
  });
}

TEST_CASE("segmented_top_k: teams, whole chunks and split segments under a mask" *
          doctest::test_suite("races")) {
  on_miniature_rows([](const target& on) {
    const numbers offsets = offsets_of({3, 0, 12, 30, 100, 700, 5, 300});
    const host_array keys = make_data(dtype::float32, {offsets.back()}, distribution::uniform, 1);
    host_array mask(dtype::boolean, keys.shape());
    for (i64 i = 0; i < 500; i += 2) mask.set_bits(i, 1);
    for (const i64 k : {2, 5}) check_selection(on.q, keys, offsets, k, 0, mask);
  });
}

TEST_CASE("segmented_top_k: a k that is too large for the chip") {
  on_miniature_rows([](const target& on) {
    const i64 k = 900;
    const host_array keys = make_data(dtype::float32, {4 * k}, distribution::special, 1);
    const numbers offsets{2, 9, 9, 3 * k, k, 3 * k + 300, 5 * k};
    check_selection(on.q, keys, offsets, k, 0);
    for (u64 seed = 1; seed < 4; ++seed) {
      random_source random(seed);
      check_selection(on.q, keys, offsets, k, seed, random_mask(random, keys.shape()));
    }
  });
}

TEST_CASE("segmented_top_k: no keys, no segments, and a k of 0 or above all the keys") {
  on_miniature_rows([](const target& on) {
    const host_array keys = make_data(dtype::float32, {5}, distribution::uniform, 1);
    check_selection(on.q, keys, {0}, 3, 0);
    check_selection(on.q, keys, {0, 5}, 0, 0);
    for (const i64 k : {7, 70000}) {
      check_selection(on.q, keys, {0, 2, 5}, k, 0);
      check_selection(on.q, host_array(dtype::float32, {0}), {0, 0, 3}, k, 0,
                      host_array(dtype::boolean, {0}));
    }
  });
}

TEST_CASE("segmented_top_k: refusals") {
  on_each_device([](const target& on) {
    const queue& q = on.q;
    const array<float> keys(q, {6}), best(q, {2, 3});
    const array<int> offsets(q, {3}), where(q, {2, 3});
    const char* const call = "segmented_top_k: ";
    const auto with = [&](const top_k_options& options) {
      segmented_top_k(q, keys, offsets, best, where, options);
    };
    check_refusal({call, "valid has shape [5]", "keys", "[6]"},
                  [&] { with({.valid = array<bool>(q, {5})}); });
    check_refusal({call, "valid has type float32", "keys", "bool"}, [&] { with({.valid = keys}); });
    check_refusal({call, "lengths"}, [&] { with({.lengths = offsets}); });
    check_refusal({call, "keys_out has shape [3, 2]", "offsets of shape [3]"}, [&] {
      segmented_top_k(q, keys, offsets, best.reshape({3, 2}), where);
    });
    check_refusal({call, "indices_out has shape [2, 2]", "keys_out has [2, 3]"},
                  [&] { segmented_top_k(q, keys, offsets, best, where.slice(1, 0, 2)); });
    check_refusal({call, "rank 1", "[2, 3]"}, [&] {
      segmented_top_k(q, keys.reshape({2, 3}), offsets, best, where);
    });
    check_refusal({call, "overlaps keys"}, [&] {
      segmented_top_k(q, keys, offsets, keys.reshape({2, 3}), where);
    });
  });
}

}  // namespace lanesort::test
