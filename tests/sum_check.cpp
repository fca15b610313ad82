#include "tests/sum_check.hpp"

#include <cmath>

#include "common/failure.hpp"
#include "tests/support/floats.hpp"

namespace lanesort::test {

dims summed_shape(dims shape, const dims& summed) {
  for (const i64 axis : summed) shape[static_cast<int>(axis)] = 1;
  return shape;
}

void check_totals(const host_array& got, const host_array& data, const dims& summed) {
  dims spread = dense_strides(summed_shape(data.shape(), summed));
  for (const i64 axis : summed) spread[static_cast<int>(axis)] = 0;
  std::vector<expected> wanted(static_cast<std::size_t>(got.size()));
  const long double terms = static_cast<long double>(data.size()) / static_cast<long double>(wanted.size());
  const long double bound = (std::log2(terms) + 32) * epsilon_of(arithmetic_type(data.type()));
  for_each_offset(data.shape(), spread, [&](i64 index, i64 lane) {
    expected& total = wanted[static_cast<std::size_t>(lane)];
    const long double term = data.value(index);
    total.value += term;
    total.slack += bound * std::abs(term);
  });
  check_near(got, [&](i64 index) { return wanted[static_cast<std::size_t>(index)]; });
}

host_array check_sum(const target& on, const host_array& data, const dims& summed, const placement& from,
                     const placement& to) {
  INFO(detail::describe(name_of(data.type()), " ", to_string(data.shape()), " with strides ",
                        to_string(from.strides), " over ", to_string(summed)));
  const dims shape = summed_shape(data.shape(), summed);
  const guarded_view x(on.q, data, from);
  const guarded_view out(on.q, data.type(), shape, to);
  sum(on.q, x.view(), out.view(), {.axis = summed});
  host_array got = out.read();
  check_totals(got, data, summed);
  return got;
}

host_array check_dense_sum(const target& on, const host_array& data, const dims& summed, i64 shift) {
  return check_sum(on, data, summed, {dense_strides(data.shape()), shift},
                   dense_placement(summed_shape(data.shape(), summed)));
}

recording plan_of_sum(const target& on, dtype type, const dims& shape, const dims& strides, int axis) {
  return record(on.profile, [&](const queue& q) {
    sum(q, make_array(q, type, {12 * count_of(shape)}).elements.as_strided(shape, strides),
        make_array(q, sum_type(type), summed_shape(shape, {axis})).elements, {.axis = axis});
  });
}

}  // namespace lanesort::test
