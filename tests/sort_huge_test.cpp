// More than 2^32 elements. The keys repeat a short pattern, so the result follows from the pattern's. These
// need most of an 80 GB GPU, so they run only with --no-skip, and one at a time.

#include "common/failure.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/sort_case.hpp"

namespace lanesort::test {
namespace {

// The operands of a case whose shape is that of the pattern, with one more axis for its repeats.
struct repeated {
  repeated(const queue& q, const sort_case& c)
      : pattern(make_data(c.key, c.shape, c.data, 1)),
        value_pattern(make_data(c.payload, c.shape, distribution::uniform, 2)),
        order(reference_order(pattern, {}, c.writes_payload() ? tie_rule::by_position : tie_rule::by_bits)),
        repeats((i64{1} << 32) / pattern.size() + 3) {
    q.trim_pool();
    const dims shape{repeats, c.shape[0], c.shape[1]};
    keys = make_array(q, c.key, shape);
    payload = make_array(q, c.payload, c.writes_payload() ? shape : dims{0});
    copy(q, to_device(q, pattern).elements, keys.elements);
    if (c.call == sort_call::sort_by_key) copy(q, to_device(q, value_pattern).elements, payload.elements);
    call_sort(q, c, keys.elements, payload.elements, keys.elements, payload.elements);
  }

  host_array pattern;
  host_array value_pattern;
  host_array order;
  i64 repeats;
  device_array keys;
  device_array payload;
};

void check_many_lanes(const sort_case& c) {
  on_each_gpu([&](const target& on) {
    INFO(detail::describe(c));
    const repeated x(on.q, c);
    for (const i64 repeat : {i64{0}, x.repeats / 2, x.repeats - 3, x.repeats - 1}) {
      const auto read = [&](const device_array& all) {
        return to_host(on.q, all.elements.slice(0, repeat, repeat + 1));
      };
      check_same("keys", read(x.keys), take_along(x.pattern, x.order, -1));
      if (c.writes_payload()) check_same("values", read(x.payload), take_along(x.value_pattern, x.order, -1));
    }
  });
}

// Looks at a million places, from the last one down.
void check_one_lane(sort_case c) {
  constexpr i64 period = 1000003;
  constexpr i64 step = 4099;
  c.shape = {1, period};
  c.options.axis = all_axes;
  on_each_gpu([&](const target& on) {
    if (c.writes_payload() && on.profile.max_allocation >> 32 <= size_of(c.payload)) return;
    INFO(detail::describe(c));
    const repeated x(on.q, c);
    const i64 count = x.repeats * period;
    const auto sample = [&](const device_array& all) {
      return to_host(on.q, all.elements.reshape({-1}).flip(0).slice(0, 0, count, step));
    };
    const host_array sorted = take_along(x.pattern, x.order, -1);
    const i64 places = (count - 1) / step + 1;
    host_array keys(c.key, {places});
    host_array indices(dtype::int64, {places});
    host_array values(c.payload, {places});
    i64 begin = period;  // the run of equal keys in `sorted` that the place falls in
    i64 end = period;
    for (i64 i = 0; i < places; ++i) {
      const i64 place = count - 1 - i * step;
      while (place < begin * x.repeats) {
        for (end = begin--; begin > 0 && sorted.bits(begin - 1) == sorted.bits(begin);) --begin;
      }
      const i64 within = place - begin * x.repeats;
      const u64 source = x.order.bits(begin + within % (end - begin));
      keys.copy_element(i, sorted, begin);
      values.copy_element(i, x.value_pattern, static_cast<i64>(source));
      indices.set_bits(i, static_cast<u64>(within / (end - begin) * period) + source);
    }
    if (c.writes_keys()) check_same("keys", sample(x.keys), keys);
    if (c.writes_payload()) {
      check_same("payload", sample(x.payload), c.call == sort_call::sort_by_key ? values : indices);
    }
  });
}

}  // namespace

TEST_SUITE("huge" * doctest::skip()) {
  TEST_CASE("sort: more than 2^32 elements across lanes") {
    for (const dims& shape : {dims{3001, 33}, dims{33, 3001}, dims{1, 100003}}) {
      check_many_lanes(
          {.call = sort_call::sort_by_key, .key = dtype::uint8, .payload = dtype::uint8, .shape = shape});
    }
    check_many_lanes({.call = sort_call::sort, .shape = {1, 100003}});
  }

  TEST_CASE("sort: more than 2^32 keys in one lane") {
    for (const dtype key : {dtype::uint8, dtype::uint32}) {
      check_one_lane({.call = sort_call::sort, .key = key, .data = distribution::uniform});
    }
  }

  TEST_CASE("sort: more than 2^32 pairs in one lane") {
    check_one_lane({.call = sort_call::sort_by_key, .key = dtype::int8, .payload = dtype::uint8});
    check_one_lane({.call = sort_call::argsort, .key = dtype::uint8, .payload = dtype::int64});
  }
}

}  // namespace lanesort::test
