#include "tests/support/tables.hpp"

#include <algorithm>
#include <numeric>

#include "tests/support/data.hpp"
#include "tests/support/reference.hpp"

namespace lanesort::test {
namespace {

std::vector<i64> first_numbers(i64 count) {
  std::vector<i64> numbers(static_cast<std::size_t>(count));
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

// Negative if row `a` comes first in this column, and 0 on a tie.
int compare_rows(const host_column& column, i64 a, i64 b) {
  const bool a_is_null = column.valid && column.valid->bits(a) == 0;
  const bool b_is_null = column.valid && column.valid->bits(b) == 0;
  if (a_is_null || b_is_null) return a_is_null == b_is_null ? 0 : a_is_null == column.nulls_first ? -1 : 1;
  const key_comparison order(column.keys.type(), {.descending = column.descending, .nans = column.nans});
  const key_comparison::key x = order.decode(column.keys.bits(a)), y = order.decode(column.keys.bits(b));
  return order.before(x, y) ? -1 : order.before(y, x) ? 1 : 0;
}

}  // namespace

host_array among_few(dtype type, i64 rows, i64 choices, u64 seed) {
  const host_array pool = make_data(type, {choices}, distribution::special, seed);
  host_array keys(type, {rows});
  random_source random(seed);
  for (i64 i = 0; i < rows; ++i) keys.copy_element(i, pool, random.between(0, choices - 1));
  return keys;
}

void on_table_rows(const std::function<void(const target&)>& body) {
  on_affordable_rows([&](const target& on) {
    body(on);
    if (on.profile.row != detail::tuning_row::miniature) return;
    detail::device_profile other = on.profile;
    other.has_forward_progress = !on.q.device().is_gpu();
    body(with_profile(on, other));
  });
}

host_array reference_rows(const std::vector<host_column>& columns, i64 length, i64 limit) {
  std::vector<i64> rows = first_numbers(length);
  std::ranges::stable_sort(rows, [&](i64 a, i64 b) {
    for (const host_column& column : columns) {
      if (const int found = compare_rows(column, a, b)) return found < 0;
    }
    return false;
  });
  rows.resize(static_cast<std::size_t>(limit), -1);
  return {rows, {limit}};
}

reference_groups::reference_groups(const host_array& keys, i64 length, bool consecutive)
    : inverse(static_cast<std::size_t>(length)) {
  const key_comparison order(keys.type(), {});
  const auto before = [&](i64 a, i64 b) {
    return order.before(order.decode(keys.bits(a)), order.decode(keys.bits(b)));
  };
  std::vector<i64> positions = first_numbers(length);
  if (!consecutive) std::ranges::stable_sort(positions, before);
  for (const i64 position : positions) {
    if (firsts.empty() || before(firsts.back(), position) || before(position, firsts.back())) {
      firsts.push_back(position);
      counts.push_back(0);
    }
    ++counts.back();
    inverse[static_cast<std::size_t>(position)] = std::ssize(firsts) - 1;
  }
}

host_array overwritten(host_array before, const std::vector<i64>& numbers) {
  for (i64 i = 0; i < std::min(before.size(), std::ssize(numbers)); ++i)
    before.set_bits(i, static_cast<u64>(numbers[static_cast<std::size_t>(i)]));
  return before;
}

host_array overwritten(host_array before, const host_array& keys, const std::vector<i64>& positions) {
  for (i64 i = 0; i < std::min(before.size(), std::ssize(positions)); ++i)
    before.copy_element(i, keys, positions[static_cast<std::size_t>(i)]);
  return before;
}

}  // namespace lanesort::test
