#pragma once

// Data for `order_by` and `unique`, and what they must give, in plain host code.

#include <optional>

#include "tests/support/host_array.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {

// Keys drawn from this many that cover the type's range and its special values.
host_array among_few(dtype type, i64 rows, i64 choices, u64 seed);

// On the miniature row, both with blocks that wait for each other and without, and with a CPU's serial
// kernels.
void on_table_rows(const std::function<void(const target&)>& body);

struct host_column {
  host_array keys;
  bool descending = false;
  nan_order nans = nan_order::largest;
  std::optional<host_array> valid = {};
  bool nulls_first = false;
};

// The first `limit` of the sorted rows below `length`, padded with -1, as int64.
host_array reference_rows(const std::vector<host_column>& columns, i64 length, i64 limit);

// Of the first `length` keys. The inverse is flat, and has that length.
struct reference_groups {
  reference_groups(const host_array& keys, i64 length, bool consecutive);

  std::vector<i64> firsts;
  std::vector<i64> counts;
  std::vector<i64> inverse;
};

// `before` with its first entries replaced, as far as they fit.
host_array overwritten(host_array before, const std::vector<i64>& numbers);
host_array overwritten(host_array before, const host_array& keys, const std::vector<i64>& positions);

}  // namespace lanesort::test
