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

// Compares the rows of one column.
class row_comparison {
 public:
  explicit row_comparison(const host_column& column)
      : column_(&column), order_(column.keys.type(), {.descending = column.descending, .nans = column.nans}) {
    for (i64 i = 0; i < column.keys.size(); ++i) keys_.push_back(order_.decode(column.keys.bits(i)));
  }

  // Negative if row `a` comes first, and 0 on a tie.
  int operator()(i64 a, i64 b) const {
    if (is_null(a) != is_null(b)) return is_null(a) == column_->nulls_first ? -1 : 1;
    if (is_null(a)) return 0;
    const key_comparison::key &x = keys_.begin()[a], &y = keys_.begin()[b];
    return order_.before(x, y) ? -1 : order_.before(y, x) ? 1 : 0;
  }

 private:
  bool is_null(i64 row) const { return column_->valid && column_->valid->bits(row) == 0; }

  const host_column* column_;
  key_comparison order_;
  std::vector<key_comparison::key> keys_;
};

}  // namespace

host_array among_few(dtype type, i64 rows, i64 choices, u64 seed) {
  const host_array pool = make_data(type, {choices}, distribution::special, seed);
  host_array keys(type, {rows});
  random_source random(seed);
  for (i64 i = 0; i < rows; ++i) keys.copy_element(i, pool, random.between(0, choices - 1));
  return keys;
}

void on_table_rows(const std::function<void(const target&)>& body) {
  on_miniature_rows([&](const target& on) {
    body(on);
    detail::device_profile other = on.profile;
    other.has_forward_progress = !on.q.device().is_gpu();
    body(with_profile(on, other));
  });
  on_serial_rows(body);
}

host_array reference_rows(const std::vector<host_column>& columns, i64 length, i64 limit) {
  const std::vector<row_comparison> comparisons(columns.begin(), columns.end());
  std::vector<i64> rows = first_numbers(length);
  std::ranges::stable_sort(rows, [&](i64 a, i64 b) {
    for (const row_comparison& compare : comparisons) {
      if (const int found = compare(a, b)) return found < 0;
    }
    return false;
  });
  rows.resize(static_cast<std::size_t>(limit), -1);
  return {rows, {limit}};
}

reference_groups::reference_groups(const host_array& keys, i64 length, bool consecutive)
    : inverse(static_cast<std::size_t>(length)) {
  const host_column column{keys};
  const row_comparison compare(column);
  std::vector<i64> positions = first_numbers(length);
  if (!consecutive) std::ranges::stable_sort(positions, [&](i64 a, i64 b) { return compare(a, b) < 0; });
  for (const i64 position : positions) {
    if (firsts.empty() || compare(firsts.back(), position) != 0) {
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
