#include "tests/support/reference.hpp"

#include <cmath>
#include <numeric>

#include "tests/support/guarded.hpp"

namespace lanesort::test {

key_comparison::key_comparison(dtype type, const sort_options& options, tie_rule ties)
    : type_(type), options_(options), ties_(ties) {}

key_comparison::key key_comparison::decode(u64 bits) const {
  if (options_.bits.whole()) return {value_of(type_, bits), bits};
  const int width = options_.bits.end() - options_.bits.begin();
  const u64 field = width == 0 ? 0 : bits << (64 - options_.bits.end()) >> (64 - width);
  return {static_cast<long double>(field), bits};
}

bool key_comparison::less(const key& a, const key& b) const {
  if (a.value < b.value) return true;
  if (a.value > b.value) return false;
  if (!is_float(type_)) return type_ == dtype::boolean && ties_ == tie_rule::by_bits && a.bits < b.bits;

  // Left are equal numbers, of which only the zeros can differ, and NaNs.
  const int sign = 8 * size_of(type_) - 1;
  const bool a_negative = a.bits >> sign != 0;
  const bool b_negative = b.bits >> sign != 0;
  if (options_.nans == nan_order::total) {
    if (a_negative != b_negative) return a_negative;
    return a_negative ? a.bits > b.bits : a.bits < b.bits;
  }
  if (std::isnan(a.value) != std::isnan(b.value)) return std::isnan(b.value);
  if (ties_ == tie_rule::by_position) return false;
  return std::isnan(a.value) ? a.bits < b.bits : a_negative && !b_negative;
}

bool key_comparison::before(const key& a, const key& b) const {
  if (options_.nans == nan_order::last && std::isnan(a.value) != std::isnan(b.value)) {
    return std::isnan(b.value);
  }
  return options_.descending ? less(b, a) : less(a, b);
}

lane_map::lane_map(const dims& shape, const axes& along) {
  const dims strides = dense_strides(shape);
  dims moved_shape;
  dims moved_strides;
  for (const bool of_lane : {false, true}) {
    for (int axis = 0; axis < shape.size(); ++axis) {
      const auto names_it = [&](i64 named) { return named == axis || named + shape.size() == axis; };
      if ((along.all() || std::any_of(along.list().begin(), along.list().end(), names_it)) != of_lane) {
        continue;
      }
      (of_lane ? length : count) *= shape[axis];
      moved_shape.push_back(shape[axis]);
      moved_strides.push_back(strides[axis]);
    }
  }
  positions.reserve(static_cast<std::size_t>(length * count));
  for_each_offset(moved_shape, moved_strides,
                  [&](i64 /*index*/, i64 offset) { positions.push_back(offset); });
}

host_array reference_order(const host_array& keys, const sort_options& options, tie_rule ties) {
  const key_comparison order(keys.type(), options, ties);
  const lane_map lanes(keys.shape(), options.axis);
  host_array result(dtype::int64, keys.shape());
  std::vector<key_comparison::key> decoded(static_cast<std::size_t>(lanes.length));
  std::vector<u64> indices(decoded.size());
  for (i64 lane = 0; lane < lanes.count; ++lane) {
    const auto position = [&](u64 index) { return lanes.position(lane, static_cast<i64>(index)); };
    for (u64 i = 0; i < decoded.size(); ++i) decoded[i] = order.decode(keys.bits(position(i)));
    std::iota(indices.begin(), indices.end(), 0);
    std::stable_sort(indices.begin(), indices.end(),
                     [&](u64 a, u64 b) { return order.before(decoded[a], decoded[b]); });
    for (u64 i = 0; i < indices.size(); ++i) result.set_bits(position(i), indices[i]);
  }
  return result;
}

host_array take_along(const host_array& source, const host_array& indices, const axes& along) {
  const lane_map from(source.shape(), along);
  const lane_map to(indices.shape(), along);
  host_array result(source.type(), indices.shape());
  for (i64 lane = 0; lane < to.count; ++lane) {
    for (i64 i = 0; i < to.length; ++i) {
      const auto index = static_cast<i64>(indices.value(to.position(lane, i)));
      if (index >= 0) result.copy_element(to.position(lane, i), source, from.position(lane, index));
    }
  }
  return result;
}

host_array first_along(const host_array& source, int axis, i64 count) {
  dims shape = source.shape();
  shape[axis < 0 ? axis + shape.size() : axis] = count;
  host_array result(source.type(), shape);
  for_each_offset(shape, dense_strides(source.shape()),
                  [&](i64 index, i64 offset) { result.copy_element(index, source, offset); });
  return result;
}

}  // namespace lanesort::test
