#pragma once

// The lists that kernels are instantiated over. Sort kernels move bits, so they need a type's width alone.

#include <lanesort/dtype.hpp>

#include <algorithm>
#include <utility>

namespace lanesort::detail {

template <int... values>
using value_list = std::integer_sequence<int, values...>;

#define LANESORT_DTYPE_VALUE(name, type) , static_cast<int>(dtype::name)
using float_types = std::integer_sequence<int LANESORT_FLOAT_TYPES(LANESORT_DTYPE_VALUE)>;
#undef LANESORT_DTYPE_VALUE

using key_widths = value_list<1, 2, 4, 8>;
using value_widths = value_list<1, 2, 4, 8, 16>;
using both_ways = value_list<0, 1>;

template <int... values>
constexpr bool contains(value_list<values...> /*list*/, int value) {
  return ((values == value) || ...);
}

#define LANESORT_CHECK_WIDTH(name, type) static_assert(contains(key_widths{}, sizeof(type)));
LANESORT_KEY_TYPES(LANESORT_CHECK_WIDTH)
#undef LANESORT_CHECK_WIDTH

// Calls `visit.operator()<value>()` for each value.
template <int... values, class Visit>
void for_each_value(value_list<values...> /*list*/, Visit visit) {
  (visit.template operator()<values>(), ...);
}

template <int first, int... seconds, class Visit>
void for_each_second(value_list<seconds...> /*list*/, Visit visit) {
  (visit.template operator()<first, seconds>(), ...);
}

template <int... firsts, class Seconds, class Visit>
void for_each_pair(value_list<firsts...> /*list*/, Seconds seconds, Visit visit) {
  (for_each_second<firsts>(seconds, visit), ...);
}

}  // namespace lanesort::detail
