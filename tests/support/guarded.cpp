#include "tests/support/guarded.hpp"

#include <cstdlib>

namespace lanesort::test {
namespace {

constexpr i64 margin = 256;  // elements before and after a view

// From the view's lowest element to its first, and to its highest.
std::pair<i64, i64> first_and_highest(const dims& shape, const dims& strides) {
  i64 first = 0;
  i64 highest = 0;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const i64 span = std::max<i64>(shape[axis] - 1, 0) * std::abs(strides[axis]);
    highest += span;
    if (strides[axis] < 0) first += span;
  }
  return {first, highest};
}

host_array noise(dtype type, const dims& shape) {
  host_array result(type, shape);
  for (i64 i = 0; i < result.size(); ++i) {
    const u64 bits = scramble(~static_cast<u64>(i));
    result.set_bits(i, type == dtype::boolean ? bits & 1 : bits);
  }
  return result;
}

}  // namespace

placement dense_placement(const dims& shape) { return {dense_strides(shape)}; }

placement random_placement(const dims& shape, random_source& random) {
  std::vector<int> fastest_first;
  const bool permuted = random.one_in(2);
  for (int axis = 0; axis < shape.size(); ++axis) {
    fastest_first.insert(fastest_first.begin() + (permuted ? random.between(0, axis) : 0), axis);
  }
  placement result{shape, random.between(0, 7)};
  i64 stride = 1;
  int gaps_left = 2;  // Each gap may multiply the size of the buffer.
  for (const int axis : fastest_first) {
    if (random.one_in(3) && gaps_left-- > 0) stride += random.one_in(2) ? stride : random.between(1, 2);
    result.strides[axis] = random.one_in(4) ? -stride : stride;
    stride *= std::max<i64>(shape[axis], 1);
  }
  return result;
}

void for_each_offset(const dims& shape, const dims& strides, const std::function<void(i64, i64)>& visit) {
  dims position = std::vector<i64>(static_cast<std::size_t>(shape.size()));
  i64 offset = 0;
  for (i64 index = 0, count = count_of(shape); index < count; ++index) {
    visit(index, offset);
    for (int axis = shape.size() - 1; axis >= 0; --axis) {
      offset += strides[axis];
      if (++position[axis] < shape[axis]) break;
      offset -= strides[axis] * shape[axis];
      position[axis] = 0;
    }
  }
}

guarded_view::guarded_view(const queue& q, const host_array& contents, const placement& where)
    : queue_(q), before_(contents.type(), {0}) {
  const auto [first, highest] = first_and_highest(contents.shape(), where.strides);
  const i64 start = margin + where.shift + first;
  before_ = noise(contents.type(), {2 * margin + where.shift + highest + 1});
  for_each_offset(contents.shape(), where.strides,
                  [&](i64 index, i64 offset) { before_.copy_element(start + offset, contents, index); });
  buffer_ = to_device(q, before_);
  view_ = buffer_.elements.as_strided(contents.shape(), where.strides, start);
}

guarded_view::guarded_view(const queue& q, dtype type, const dims& shape, const placement& where)
    : guarded_view(q, noise(type, shape), where) {}

host_array guarded_view::read() const {
  host_array after = to_host(queue_, buffer_.elements);
  host_array elements(view_.dtype(), view_.shape());
  const i64 start = view_.offset();
  for_each_offset(view_.shape(), view_.strides(), [&](i64 index, i64 offset) {
    elements.copy_element(index, after, start + offset);
    after.copy_element(start + offset, before_, start + offset);
  });
  check_same("the buffer around a view", after, before_);
  return elements;
}

void guarded_view::check_untouched(const char* what) const {
  check_same(what, to_host(queue_, buffer_.elements), before_);
}

}  // namespace lanesort::test
