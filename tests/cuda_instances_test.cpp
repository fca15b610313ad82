// Every kernel variant that a planner asks for on an NVIDIA GPU was built for CUDA. This needs no GPU.

#include "tests/support/targets.hpp"

#if LANESORT_WITH_CUDA

#include "common/failure.hpp"
#include "cuda/device.hpp"
#include "tests/support/recorder.hpp"
#include "tests/support/sort_case.hpp"

namespace lanesort::test {
namespace {

using detail::device_profile;
using detail::tuning_row;

constexpr std::array one_key_a_width{dtype::uint8, dtype::uint16, dtype::uint32, dtype::uint64};

// Runs `calls` for one lane and for many, at lengths that are 20% apart.
void check_instances(i64 longest, const std::function<void(const queue&, i64 lanes, i64 length)>& calls) {
  std::set<detail::kernel_variant> variants;
  for (const known_device& known : known_devices()) {
    if (!known.profile.has_subgroups) continue;
    device_profile profile = known.profile;
    profile.max_allocation = i64{1} << 50;
    profile.dynamic_shared_bytes = profile.shared_bytes;
    profile.has_cub = true;
    profile.has_quick_launches = true;
    profile.fast_double = profile.row == tuning_row::hopper && profile.shared_bytes > 65536;
    for (i64 length = 1; length <= longest; length += length / 5 + 1) {
      for (const i64 lanes : {1, 1024}) {
        if (lanes * length > longest) continue;
        record(profile, [&](const queue& q) { calls(q, lanes, length); }).adds_to(variants);
      }
    }
  }
  for (const detail::kernel_variant& variant : variants) {
    INFO(detail::describe(variant));
    CHECK_NOTHROW(detail::find_instance(variant));
  }
}

any_view fresh(const queue& q, dtype type, const dims& shape) { return make_array(q, type, shape).elements; }

}  // namespace

TEST_CASE("cuda instances: sorts") {
  for (const sort_algorithm algorithm :
       {sort_algorithm::automatic, sort_algorithm::radix, sort_algorithm::bitonic}) {
    const i64 longest = algorithm == sort_algorithm::bitonic ? 10000 : i64{1} << 33;
    check_instances(longest, [&](const queue& q, i64 lanes, i64 length) {
      for (const dtype key : one_key_a_width) {
        sort_case c{.key = key,
                    .payload = dtype::int64,
                    .shape = {lanes, length},
                    .options = {.algorithm = algorithm}};
        for (const sort_call call : {sort_call::argsort, sort_call::sort})
          plan_sort_case(q, (c.call = call, c));
        c.options.bits = {1, 8 * size_of(key)};
        plan_sort_case(q, c);
        c.call = sort_call::sort_by_key;
        for (const dtype value : value_types) plan_sort_case(q, (c.payload = value, c));
      }
    });
  }
}

TEST_CASE("cuda instances: segmented sorts and top-k") {
  check_instances(i64{1} << 33, [](const queue& q, i64 lanes, i64 length) {
    for (const dtype key : one_key_a_width) {
      const any_view keys = fresh(q, key, {lanes, length}), flat = keys.reshape({-1});
      const any_view offsets = fresh(q, dtype::int64, {length + 1}),
                     values = fresh(q, dtype::bytes16, flat.shape());
      segmented_sort(q, flat, offsets, flat);
      segmented_sort_by_key(q, flat, values, offsets, flat, values);
      for (const i64 k : {i64{1}, i64{16}, i64{100}, length / 2}) {
        arg_top_k(q, keys, fresh(q, dtype::int64, {lanes, std::min(k, length)}));
        arg_top_k(q, keys, fresh(q, dtype::int64, {lanes, std::min(k, length)}),
                  {.valid = fresh(q, dtype::boolean, {length})});
        segmented_top_k(q, flat, offsets.slice(0, 0, 2), fresh(q, key, {1, k}),
                        fresh(q, dtype::int64, {1, k}), {.valid = fresh(q, dtype::boolean, flat.shape())});
      }
    }
  });
}

TEST_CASE("cuda instances: segmented_reduce, compact and sums of integers") {
  check_instances(i64{1} << 20, [](const queue& q, i64 lanes, i64 length) {
    const dims shape{length, lanes};
    for (const dtype type : value_types) {
      compact(q, fresh(q, type, shape), fresh(q, dtype::boolean, {length}), fresh(q, type, shape),
              fresh(q, dtype::int32, {}));
    }
    for (const dtype type : key_types) {
      const any_view x = fresh(q, type, shape), offsets = fresh(q, dtype::int32, {2});
      const any_view totals = fresh(q, sum_type(type), {1, lanes});
      sum(q, x, totals, {.axis = 0});
      sum(q, fresh(q, type, {4, length * lanes}), fresh(q, sum_type(type), {1, length * lanes}), {.axis = 0});
      segmented_reduce(q, x, offsets, totals);
      segmented_reduce(q, x, offsets, fresh(q, type, {1, lanes}), {reduce_op::min});
    }
  });
}

TEST_CASE("cuda instances: tables") {
  check_instances(i64{1} << 30, [](const queue& q, i64 lanes, i64 length) {
    const any_view count = fresh(q, dtype::int64, {1}), numbers = fresh(q, dtype::int64, {length});
    for (const dtype type : {dtype::boolean, dtype::float16, dtype::float32, dtype::float64}) {
      const any_view keys = fresh(q, type, {length});
      order_by(q, {{keys}, {keys}}, numbers.slice(0, 0, length / lanes));
      unique(q, keys, keys, count, lanes == 1 ? unique_outputs{} : unique_outputs{.inverse_out = numbers});
    }
  });
}

TEST_CASE("cuda instances: sampling") {
  check_instances(i64{1} << 23, [](const queue& q, i64 lanes, i64 length) {
    for (const dtype type : {dtype::float16, dtype::bfloat16, dtype::float32}) {
      const any_view logits = fresh(q, type, {lanes, length});
      sample_probabilities(q, logits, logits, {.top_p = 0.5});
      sample_probabilities(q, logits, fresh(q, dtype::float32, {lanes, length}));
    }
    uniform(q, fresh(q, dtype::int64, {lanes}), 0, fresh(q, dtype::float32, {lanes}));
  });
}

TEST_CASE("cuda instances: order statistics") {
  check_instances(i64{1} << 31, [](const queue& q, i64 lanes, i64 length) {
    for (const dtype key : one_key_a_width) {
      const any_view keys = fresh(q, key, {lanes, length});
      kth_value(q, keys, 1, fresh(q, key, {lanes, 1}), fresh(q, dtype::int64, {lanes, 1}));
      for (const std::size_t count : {1U, 100U}) {
        quantile(q, keys, std::vector(count, 0.5), fresh(q, dtype::float64, {lanes, count}));
      }
    }
  });
}

TEST_CASE("cuda instances: copies and arithmetic") {
  check_instances(i64{1} << 24, [](const queue& q, i64 lanes, i64 length) {
    const dims shape{lanes, length % 2 == 0 ? length : 16 * length};
    for (const dtype type : value_types)
      copy(q, fresh(q, type, {shape[1], lanes}).transpose(0, 1), fresh(q, type, shape));
    for (const dtype type : key_types) {
      if (type == dtype::boolean) continue;
      const any_view out = fresh(q, type, shape);
      for (const any_view& x : {fresh(q, type, shape), fresh(q, type, {shape[1], lanes}).transpose(0, 1)}) {
        divide(q, x, out, out);
        divide(q, 1, x, out);
        copy(q, 1, out);
        if (!is_float(type)) continue;
        sigmoid(q, x, out);
        sum(q, x, fresh(q, type, {lanes, 1}));
        group_norm(q, x, out, {.groups = 1});
      }
    }
  });
}

TEST_CASE("cuda instances: gather, cumsum, searchsorted and merge") {
  check_instances(i64{1} << 24, [](const queue& q, i64 lanes, i64 length) {
    const dims shape{lanes, length};
    const any_view indices = fresh(q, dtype::int64, shape);
    for (const dtype type : value_types) gather(q, fresh(q, type, shape), indices, fresh(q, type, shape));
    for (const dtype type : key_types) {
      const any_view x = fresh(q, type, shape);
      cumsum(q, x, x);
      searchsorted(q, x, x, indices);
      merge(q, x, x, fresh(q, type, {lanes, 2 * length}));
    }
  });
}

}  // namespace lanesort::test

#else

TEST_CASE("cuda instances: need the CUDA backend" * doctest::skip()) {}

#endif
