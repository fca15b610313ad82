// Sorts of more than 2^32 elements.

#include "common/failure.hpp"
#include "tests/support/huge.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/sort_case.hpp"

namespace lanesort::test {
namespace {

enum class lanes_given { by_axis, by_offsets };

void sort_as_segments(const queue& q, const any_view& keys, const any_view& values, i64 length) {
  std::vector<i64> offsets;
  for (i64 at = 0; at <= keys.size(); at += length) offsets.push_back(at);
  segmented_sort_by_key(q, keys, values, upload(q, offsets), keys, values);
}

// The operands of a case whose shape is that of the pattern, with one more axis for its repeats.
struct repeated {
  repeated(const queue& q, const sort_case& c, lanes_given lanes)
      : pattern(make_data(c.key, c.shape, c.data, 1)),
        value_pattern(make_data(c.payload, c.shape, distribution::uniform, 2)),
        order(reference_order(pattern, {}, c.writes_payload() ? tie_rule::by_position : tie_rule::by_bits)),
        repeats(repeats_of(c.shape)) {
    q.trim_pool();
    keys = repeat(q, pattern, repeats);
    payload = c.call == sort_call::sort_by_key
                  ? repeat(q, value_pattern, repeats)
                  : make_repeats(q, c.payload, c.writes_payload() ? repeats : 0, c.shape);
    if (lanes == lanes_given::by_offsets) {
      sort_as_segments(q, keys.elements.reshape({-1}), payload.elements.reshape({-1}),
                       c.options.axis.all() ? keys.elements.size() : c.shape[1]);
    } else {
      call_sort(q, c, keys.elements, payload.elements, keys.elements, payload.elements);
    }
  }

  host_array pattern;
  host_array value_pattern;
  host_array order;
  i64 repeats;
  device_array keys;
  device_array payload;
};

void check_many_lanes(const sort_case& c, lanes_given lanes = lanes_given::by_axis) {
  on_each_gpu([&](const target& on) {
    INFO(detail::describe(c));
    const repeated x(on.q, c, lanes);
    check_repeats("keys", on.q, x.keys.elements, take_along(x.pattern, x.order, -1));
    if (c.writes_payload())
      check_repeats("values", on.q, x.payload.elements, take_along(x.value_pattern, x.order, -1));
  });
}

// Looks at a million places, from the last one down.
void check_one_lane(sort_case c, lanes_given lanes = lanes_given::by_axis) {
  constexpr i64 step = 4099;
  c.shape = {1, period};
  c.options.axis = all_axes;
  on_each_gpu([&](const target& on) {
    if (c.writes_payload() && on.profile.max_allocation >> 32 <= size_of(c.payload)) return;
    INFO(detail::describe(c));
    const repeated x(on.q, c, lanes);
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

LANESORT_HUGE_TEST("sort: more than 2^32 elements across lanes") {
  for (const dims& shape : {dims{3001, 33}, dims{33, 3001}, dims{1, 100003}}) {
    check_many_lanes(
        {.call = sort_call::sort_by_key, .key = dtype::uint8, .payload = dtype::uint8, .shape = shape});
  }
  check_many_lanes({.call = sort_call::sort, .shape = {1, 100003}});
}

LANESORT_HUGE_TEST("sort: more than 2^32 keys in one lane") {
  for (const dtype key : {dtype::uint8, dtype::uint32}) {
    check_one_lane({.call = sort_call::sort, .key = key, .data = distribution::uniform});
  }
}

LANESORT_HUGE_TEST("sort: more than 2^32 pairs in one lane") {
  check_one_lane({.call = sort_call::sort_by_key, .key = dtype::int8, .payload = dtype::uint8});
  check_one_lane({.call = sort_call::argsort, .key = dtype::uint8, .payload = dtype::int64});
}

// Lane i is keys i and i + 1.
LANESORT_HUGE_TEST("sort: more than 2^32 lanes") {
  on_each_gpu([](const target& on) {
    on.q.trim_pool();
    const host_array pattern = make_data(dtype::uint8, {period}, distribution::uniform, 1);
    const device_array all = repeat(on.q, pattern, repeats_of({period}));
    const device_array out = make_array(on.q, dtype::uint8, {all.elements.size() - 1, 2});
    sort(on.q, all.elements.as_strided(out.elements.shape(), {1, 1}), out.elements);
    check_samples(on.q, out.elements, [&](i64 i) {
      const u64 a = pattern.bits(i / 2 % period), b = pattern.bits((i / 2 + 1) % period);
      return i % 2 == 0 ? std::min(a, b) : std::max(a, b);
    });
  });
}

LANESORT_HUGE_TEST("segmented sort: more than 2^32 pairs across segments") {
  for (const dims& shape : {dims{1001, 201}, dims{33, 3001}, dims{1, 100003}}) {
    check_many_lanes(
        {.call = sort_call::sort_by_key, .key = dtype::uint8, .payload = dtype::uint8, .shape = shape},
        lanes_given::by_offsets);
  }
}

LANESORT_HUGE_TEST("segmented sort: more than 2^32 pairs in one segment") {
  check_one_lane({.call = sort_call::sort_by_key, .key = dtype::int8, .payload = dtype::uint8},
                 lanes_given::by_offsets);
}

}  // namespace lanesort::test
