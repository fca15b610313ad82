#pragma once

#include <lanesort/queue.hpp>
#include <lanesort/sort.hpp>
#include <lanesort/view.hpp>

#include <initializer_list>
#include <optional>
#include <vector>

namespace lanesort {

inline constexpr int max_columns = 32;

/// One term of an `ORDER BY`.
struct column {
  any_view keys;  ///< of rank 1 and of any key type
  bool descending = false;
  nan_order nans = nan_order::largest;
  /// `bool`, of the keys' shape. The rows where it is false are nulls, which tie with each other.
  std::optional<any_view> valid = {};
  bool nulls_first = false;  ///< in either direction
};

struct order_by_options {
  /// How many rows count: one `int32_t` or `int64_t`, clamped to `[0, n]`. The output gets -1 beyond them.
  std::optional<any_view> lengths = {};
};

/// Writes the numbers of a table's rows in sorted order, as `int32_t` or `int64_t`. The first column counts
/// most, and rows that tie in all columns keep their order. An output shorter than the table is a `LIMIT`. A
/// table has 1 to `max_columns` columns, and fewer than 2^31 rows.
LANESORT_API void order_by(const queue& q, std::initializer_list<column> columns, const any_view& indices_out,
                           const order_by_options& options = {});

LANESORT_API void order_by(const queue& q, const std::vector<column>& columns, const any_view& indices_out,
                           const order_by_options& options = {});

}  // namespace lanesort
