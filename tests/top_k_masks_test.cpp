// Top-k with a mask, and over several axes.

#include <algorithm>

#include "tests/support/reference.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/segments.hpp"
#include "tests/top_k_check.hpp"

namespace lanesort::test {
namespace {

using detail::tuning_row;

// Each axis has the keys' extent or 1, and the first ones may be missing.
dims mask_shape(random_source& random, const dims& keys) {
  dims shape;
  for (int axis = random.one_in(3) ? 1 : 0; axis < keys.size(); ++axis)
    shape.push_back(random.one_in(8) ? 1 : keys[axis]);
  return shape;
}

void check_masked_calls(const target& on, u64 count, i64 most_length, i64 most_k,
                        const std::vector<dtype>& types) {
  for (u64 seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    random_source random(seed);
    const i64 length = random.between(1, most_length >> random.between(0, 3) * 2);
    const i64 k = std::min(length, random.between(1, random.among(std::array<i64, 3>{16, 100, most_k})));
    const bool across = random.one_in(4);
    const i64 lanes = random.between(1, random.one_in(2) ? 2 : 2 * most_length / length);
    const dims shape = across ? dims{length, lanes} : dims{lanes, length};
    // Only the filter reads a mask differently for each width. Elsewhere one type saves compiling more
    // kernels.
    const dtype type = k <= 16 || k > 100 ? dtype::float32 : random.among(types);
    top_k_case task{make_data(type, shape, random.among(all_distributions), seed), k, across ? 0 : 1};
    task.largest = random.one_in(2);
    task.sorted = !random.one_in(4);
    task.valid = random_mask(random, mask_shape(random, shape));
    if (random.one_in(4)) {
      task.lengths.emplace(dtype::int32, across ? dims{1, lanes} : dims{lanes, 1});
      for (i64 i = 0; i < lanes; ++i) task.lengths->set_bits(i, static_cast<u64>(random.between(0, length)));
    }
    task.call = random.among(std::array{top_k_call::top_k, top_k_call::arg_top_k, top_k_call::top_k_by_key});
    if (random.one_in(2)) task.placement_seed = seed;
    check_top_k(on.q, task);
  }
}

// The call over several axes must give what a call over one gives on the lanes laid out as rows.
void check_several_axes(const queue& q, const dims& shape, const axes& along, const dims& kept_shape,
                        u64 seed, const dims& dropped_shape = {}) {
  random_source random(seed);
  const lane_map lanes(shape, along), slots(kept_shape, along);
  const dims& out_shape = dropped_shape.empty() ? kept_shape : dropped_shape;
  const auto as_rows = [](const host_array& from, const lane_map& map) {
    host_array rows(from.type(), {map.count, map.length});
    for (i64 i = 0; i < rows.size(); ++i) rows.copy_element(i, from, map.positions.begin()[i]);
    return rows;
  };
  const host_array data = make_data(dtype::float32, shape, distribution::special, seed);
  const guarded_view keys(q, data, any_placement(shape, random));
  const guarded_view keys_out(q, data.type(), out_shape, any_placement(out_shape, random));
  const guarded_view payload_out(q, dtype::int64, out_shape, any_placement(out_shape, random));
  top_k_case rows{as_rows(data, lanes), slots.length};
  top_k_options options{along};
  std::optional<guarded_view> valid;
  if (random.one_in(2)) {
    const host_array mask = random_mask(random, shape);
    rows.valid = as_rows(mask, lanes);
    options.valid = valid.emplace(q, mask, any_placement(shape, random)).view();
  }

  const host_array indices = reference_top_k(rows);
  if (random.one_in(2)) {
    top_k(q, keys.view(), keys_out.view(), payload_out.view(), options);
    check_same("indices", as_rows(payload_out.read(), slots), indices);
  } else {
    const host_array ids = make_data(dtype::int64, shape, distribution::uniform, seed);
    const guarded_view values(q, ids, any_placement(shape, random));
    top_k_by_key(q, keys.view(), values.view(), keys_out.view(), payload_out.view(), options);
    check_same("values", as_rows(payload_out.read(), slots),
               selected_values(as_rows(ids, lanes), indices, 1));
  }
  check_same("keys", as_rows(keys_out.read(), slots), selected_keys(rows.keys, indices, 1, true));
}

}  // namespace

TEST_CASE("top-k masks: random calls choose only valid keys") {
  on_affordable_rows([](const target& on) {
    const std::vector<dtype> types = affordable_types(on, {dtype::uint8, dtype::float32});
    if (on.profile.row == tuning_row::miniature) {
      check_masked_calls(on, 200, 4000, 1500, types);
    } else {
      check_masked_calls(on, 16, 60000, 1000, types);
    }
  });
}

TEST_CASE("top-k masks: the serial kernels choose only valid keys") {
  on_serial_rows([](const target& on) { check_masked_calls(on, 200, 4000, 1500, {dtype::float32}); });
}

TEST_CASE("top-k masks: long lanes with an H100's sizes") {
  on_each_row({tuning_row::hopper},
              [](const target& on) { check_masked_calls(on, 12, 100000, 500, {dtype::float32}); });
}

TEST_CASE("top-k masks: a valid key that equals the padding keeps its index") {
  on_miniature_rows([](const target& on) {
    for (const auto& [length, k] : {std::pair<i64, i64>{40, 4}, {3000, 4}, {3000, 2000}}) {
      host_array mask(dtype::boolean, {length});
      for (const i64 at : {length / 2, length - 1}) mask.set_bits(at, 1);
      check_top_k(on.q, {.keys = host_array(dtype::uint32, {length}), .k = k, .axis = 0, .valid = mask});
    }
  });
}

TEST_CASE("top-k axes: several axes or all make one lane") {
  on_miniature_rows([](const target& on) {
    for (u64 seed = 0; seed < 6; ++seed) {
      CAPTURE(seed);
      check_several_axes(on.q, {2, 9, 13, 3}, {1, 2}, {2, 20, 1, 3}, seed);
      check_several_axes(on.q, {2, 9, 13, 3}, {1, 2}, {2, 20, 1, 3}, seed, {2, 20, 3});
      check_several_axes(on.q, {4, 3, 5}, {2, 0}, {7, 3, 1}, seed);
      check_several_axes(on.q, {1, 3, 5}, {0, 2}, {5, 3, 1}, seed);
      check_several_axes(on.q, {4, 2, 1}, {0, 2}, {4, 2, 1}, seed);
      check_several_axes(on.q, {6, 7, 8}, all_axes, {30, 1, 1}, seed);
      check_several_axes(on.q, {6, 7}, all_axes, {42, 1}, seed, {42});
    }
  });
}

TEST_CASE("top-k axes: the cells of a channels-last map need no copy") {
  on_each_device([](const target& on) {
    const array<float> scores(on.q, {2, 8, 8, 3});
    const array<int> cells(on.q, {2, 4, 1, 3});
    CHECK(prepare(on.q, [&](const queue& q) { arg_top_k(q, scores, cells, {.axis = {1, 2}}); }) == 0);
  });
}

TEST_CASE("top-k lengths: int64 ones are clamped, and either type broadcasts") {
  on_miniature_rows([](const target& on) {
    const host_array keys = make_data(dtype::float32, {2, 4, 40}, distribution::uniform, 1);
    const numbers wide{3, (i64{1} << 32) + 1, -(i64{1} << 32) + 5, i64{1} << 31, 0, 40, 17, INT64_MIN};
    for (const dims& shape : {dims{2, 4, 1}, dims{4, 1}, dims{}}) {
      const host_array given(wide, shape);
      host_array clamped(dtype::int32, {2, 4, 1});
      for (i64 i = 0; i < clamped.size(); ++i)
        clamped.set_bits(i, static_cast<u64>(std::clamp<i64>(wide.begin()[i % given.size()], 0, 40)));
      const host_array wanted = reference_top_k({.keys = keys, .k = 8, .lengths = clamped});
      host_array narrow(dtype::int32, shape);
      for (i64 i = 0; i < narrow.size(); ++i) narrow.copy_element(i, clamped, i);
      random_source random(1);
      for (const guarded_view& lengths : {guarded_view(on.q, given, dense_placement(shape)),
                                          guarded_view(on.q, given, random_placement(shape, random)),
                                          guarded_view(on.q, narrow, dense_placement(shape))}) {
        const guarded_view out(on.q, dtype::int64, wanted.shape(), dense_placement(wanted.shape()));
        arg_top_k(on.q, to_device(on.q, keys).elements, out.view(), {.lengths = lengths.view()});
        check_same("indices_out", out.read(), wanted);
        lengths.check_untouched("lengths");
      }
    }
    const array<i64> one(on.q, {1});
    check_refusal(errc::unsupported, {"arg_top_k: ", "int64 lengths", "2147483648"}, [&] {
      arg_top_k(on.q, one.broadcast_to({i64{1} << 31}), array<i64>(on.q, {1}), {.lengths = one});
    });
  });
}

TEST_CASE("top-k masks: refusals") {
  on_each_device([](const target& on) {
    const array<float> keys(on.q, {2, 5});
    const array<int> where(on.q, {2, 3});
    const auto with = [&](const any_view& valid) { arg_top_k(on.q, keys, where, {.valid = valid}); };
    check_refusal({"arg_top_k: ", "valid has shape [2]", "keys", "[2, 5]"},
                  [&] { with(array<bool>(on.q, {2})); });
    check_refusal({"arg_top_k: ", "valid has shape [1, 2, 5]", "[2, 5]"}, [&] {
      with(array<bool>(on.q, {1, 2, 5}));
    });
    check_refusal({"arg_top_k: ", "valid has type float32", "keys", "bool"}, [&] { with(keys); });
  });
}

}  // namespace lanesort::test
