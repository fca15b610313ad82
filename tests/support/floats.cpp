#include "tests/support/floats.hpp"

#include <doctest/doctest.h>

#include <atomic>
#include <cmath>

namespace lanesort::test {

std::vector<dtype> computable_floats(const detail::device_profile& profile) {
  return {float_types.begin(), float_types.end() - (profile.has_double ? 0 : 1)};
}

dtype arithmetic_type(dtype type) { return type == dtype::float64 ? type : dtype::float32; }

long double epsilon_of(dtype type) { return value_of(type, bits_of(type, 1) + 1) - 1; }
long double least_normal_of(dtype type) { return value_of(type, 1) / epsilon_of(type); }

host_array normal_data(dtype type, const dims& shape, double mean, u64 seed) {
  host_array data(type, shape);
  in_parallel(data.size(), [&](i64 begin, i64 end) {
    for (i64 i = begin; i < end; ++i) {
      random_source random(scramble(seed) + static_cast<u64>(i));
      double total = 0;
      for (int term = 0; term < 3; ++term) total += 2 * random.fraction() - 1;
      data.set_value(i, mean + total);
    }
  });
  return data;
}

void check_near(const host_array& got, const std::function<expected(i64)>& wanted) {
  const long double half_step = epsilon_of(got.type()) / 2;
  const long double least_normal = least_normal_of(got.type());
  const auto is_near = [&](i64 index) {
    const auto [value, slack] = wanted(index);
    return std::abs(got.value(index) - value) <=
           slack + half_step * std::max(std::abs(value) + slack, least_normal);
  };
  std::atomic<i64> wrong = -1;
  in_parallel(got.size(), [&](i64 begin, i64 end) {
    for (i64 index = begin; index < end && wrong < 0; ++index) {
      if (!is_near(index)) wrong = index;
    }
  });
  if (wrong >= 0) {
    const auto [value, slack] = wanted(wrong);
    MESSAGE(got.value(wrong), " is ", got.value(wrong) - value, " off, with a slack of ", slack);
  }
  CHECK(wrong.load() == -1);
}

}  // namespace lanesort::test
