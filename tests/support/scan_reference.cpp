#include "tests/support/scan_reference.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "tests/support/floats.hpp"
#include "tests/support/guarded.hpp"
#include "tests/support/reference.hpp"

namespace lanesort::test {
namespace {

// For each element of `shape`, its place in a dense array that broadcasts to it and stands still on its own
// axis `fixed`.
std::vector<i64> places_in(const dims& own, const dims& shape, int fixed = -1) {
  const dims dense = dense_strides(own);
  dims strides;
  for (int d = own.size() - shape.size(); d < own.size(); ++d) {
    strides.push_back(d < 0 || d == fixed || own[d] == 1 ? 0 : dense[d]);
  }
  std::vector<i64> places;
  for_each_offset(shape, strides, [&](i64 /*index*/, i64 offset) { places.push_back(offset); });
  return places;
}

void check_integer_sums(const host_array& x, const host_array& got, const cumsum_options& options) {
  const lane_map lanes(x.shape(), options.axis);
  host_array wanted(got.type(), x.shape());
  for (i64 lane = 0; lane < lanes.count; ++lane) {
    u64 sum = 0;
    for (i64 i = 0; i < lanes.length; ++i) {
      const i64 at = lanes.position(lane, i);
      const u64 before = sum, bits = x.bits(at);
      sum += x.type() == dtype::boolean    ? u64{bits != 0}
             : is_signed_integer(x.type()) ? static_cast<u64>(static_cast<i64>(x.value(at)))
                                           : bits;
      const u64 written = options.exclusive ? before : sum;
      wanted.set_bits(at, got.type() == dtype::boolean ? u64{written != 0} : written);
    }
  }
  check_same("out", got, wanted);
}

}  // namespace

host_array reference_gather(const host_array& source, const host_array& indices, const dims& shape,
                            const gather_options& options) {
  const auto axis = static_cast<int>(options.axis);
  const std::vector<i64> lanes = places_in(source.shape(), shape, axis),
                         chosen = places_in(indices.shape(), shape);
  host_array wanted(source.type(), shape);
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    const auto index = static_cast<i64>(indices.value(chosen[i]));
    if (index >= 0 && index < source.shape()[axis]) {
      wanted.copy_element(static_cast<i64>(i), source,
                          lanes[i] + index * dense_strides(source.shape())[axis]);
    } else if (!options.fill_zeros && source.type() != dtype::boolean) {
      std::memset(wanted.data(static_cast<i64>(i)), 0xFF, static_cast<std::size_t>(size_of(source.type())));
    }
  }
  return wanted;
}

void check_running_sums(const host_array& x, const host_array& got, const cumsum_options& options) {
  if (!is_float(x.type())) return check_integer_sums(x, got, options);
  const lane_map lanes(x.shape(), options.axis);
  const long double epsilon = epsilon_of(arithmetic_type(x.type()));
  std::vector<expected> wanted(static_cast<std::size_t>(x.size()));
  for (i64 lane = 0; lane < lanes.count; ++lane) {
    long double sum = 0, magnitude = 0;
    for (i64 i = 0; i < lanes.length; ++i) {
      const i64 at = lanes.position(lane, i);
      const long double roundings = (std::log2(static_cast<double>(i + 1)) + 32) * epsilon;
      const expected before{sum, roundings * magnitude};
      sum += x.value(at);
      magnitude += std::abs(x.value(at));
      wanted[static_cast<std::size_t>(at)] =
          options.exclusive ? before : expected{sum, roundings * magnitude};
    }
  }
  // An infinity or a NaN must be met exactly, and then counts as a 0 that is right.
  host_array finite = got;
  for (i64 at = 0; at < got.size(); ++at) {
    expected& own = wanted[static_cast<std::size_t>(at)];
    if (std::isfinite(own.value)) continue;
    finite.set_value(
        at, (std::isnan(own.value) ? std::isnan(got.value(at)) : got.value(at) == own.value) ? 0 : 1);
    own = {};
  }
  check_near(finite, [&](i64 at) { return wanted[static_cast<std::size_t>(at)]; });
}

host_array reference_places(const host_array& sorted, const host_array& queries, const dims& shape,
                            const searchsorted_options& options, const std::optional<host_array>& lengths) {
  const key_comparison order(sorted.type(), {.descending = options.descending, .nans = options.nans});
  std::vector<key_comparison::key> keys;
  for (i64 i = 0; i < sorted.size(); ++i) keys.push_back(order.decode(sorted.bits(i)));
  const int axis = sorted.shape().size() - 1;
  const i64 capacity = sorted.shape()[axis];
  const std::vector<i64> starts = places_in(sorted.shape(), shape, axis),
                         asked = places_in(queries.shape(), shape);
  host_array wanted(dtype::int64, shape);
  for (std::size_t i = 0; i < starts.size() && capacity != 0; ++i) {
    const i64 length = lengths ? static_cast<i64>(lengths->value(starts[i] / capacity)) : capacity;
    const key_comparison::key query = order.decode(queries.bits(asked[i]));
    const auto first = keys.begin() + starts[i];
    const auto place =
        std::partition_point(first, first + std::clamp<i64>(length, 0, capacity), [&](const auto& key) {
          return options.right ? !order.before(query, key) : order.before(key, query);
        });
    wanted.set_bits(static_cast<i64>(i), static_cast<u64>(place - first));
  }
  return wanted;
}

host_array joined_along(const host_array& a, const host_array& b, int axis) {
  dims shape = a.shape();
  shape[axis] += b.shape()[axis];
  host_array both(a.type(), shape);
  i64 inner = 1;
  for (int d = axis + 1; d < shape.size(); ++d) inner *= shape[d];
  const i64 of_a = a.shape()[axis] * inner, of_both = shape[axis] * inner;
  for (i64 i = 0, in_a = 0, in_b = 0; i < both.size(); ++i) {
    const bool first = i % of_both < of_a;
    both.copy_element(i, first ? a : b, first ? in_a++ : in_b++);
  }
  return both;
}

host_array sorted_along(const host_array& keys, const sort_options& options) {
  return keys.size() == 0 ? keys : take_along(keys, reference_order(keys, options), options.axis);
}

}  // namespace lanesort::test
