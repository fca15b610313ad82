#include "tests/support/huge.hpp"

namespace lanesort::test {

i64 repeats_of(const dims& pattern_shape) { return past_32_bits / count_of(pattern_shape) + 3; }

device_array make_repeats(const queue& q, dtype type, i64 repeats, const dims& pattern_shape) {
  dims shape{repeats};
  for (const i64 extent : pattern_shape) shape.push_back(extent);
  return make_array(q, type, shape);
}

device_array repeat(const queue& q, const host_array& pattern, i64 repeats) {
  device_array all = make_repeats(q, pattern.type(), repeats, pattern.shape());
  copy(q, to_device(q, pattern).elements, all.elements);
  return all;
}

void for_some_repeats(const queue& q, const any_view& all,
                      const std::function<void(const host_array&)>& check) {
  const i64 repeats = all.shape()[0];
  for (const i64 chosen : {i64{0}, repeats / 2, repeats - 3, repeats - 2, repeats - 1}) {
    INFO("repeat ", chosen, " of ", repeats);
    check(to_host(q, all.slice(0, chosen, chosen + 1)));
  }
}

void check_repeats(const char* what, const queue& q, const any_view& all, const host_array& wanted) {
  for_some_repeats(q, all, [&](const host_array& got) { check_same(what, got, wanted); });
}

void check_samples(const queue& q, const any_view& all, const std::function<u64(i64)>& wanted_bits) {
  const auto check = [&](i64 begin, i64 end, i64 step) {
    INFO("elements ", begin, " to ", end, " in steps of ", step);
    const host_array got = to_host(q, all.reshape({-1}).slice(0, begin, end, step));
    host_array wanted(got.type(), got.shape());
    for (i64 i = 0; i < wanted.size(); ++i) wanted.set_bits(i, wanted_bits(begin + i * step));
    check_same("samples", got, wanted);
  };
  constexpr i64 reach = 5000;
  REQUIRE(all.size() > past_32_bits);
  for (const i64 middle : {reach, past_32_bits / 2, past_32_bits, all.size() - reach}) {
    check(middle - reach, middle + reach, 1);
  }
  check(0, all.size(), 4099);
}

}  // namespace lanesort::test
