#pragma once

// The planners of `order_by`; see kernels/table/order_by/order_by.h.

#include <lanesort/order_by.hpp>

#include <span>

#include "common/table/kernels.hpp"
#include "common/table/rows.hpp"

namespace lanesort::detail {

// For checked operands whose output is not empty.
void plan_order_by(plan& out, std::span<const column> columns, const any_view& indices_out,
                   const order_by_options& options);

// Orders the rows of a table that `list` names, or without a list its first rows; `rows` says how many. The
// list is dense, ascending scratch of int32, and may be overwritten. The output has at most `rows.extent`
// entries.
void plan_row_sort(plan& out, std::span<const column> columns, const counted_rows& rows, const any_view* list,
                   const any_view& indices_out);

// Orders all rows if they fit numbered keys, and returns a count of the rows that are left to order: none or
// all. That count lies in scratch of the caller's scope. `numbered` is scratch of a uint64 for each row.
counted_rows plan_numbered_sort(plan& out, std::span<const column> columns, const counted_rows& rows,
                                const any_view& numbered, const any_view& indices_out);

struct column_ranges {
  measured_table table;
  region memory;  // scratch of the caller's scope
};

// Measures the rows that `list` names, or without a list every `step`-th row; `rows` says how many.
column_ranges plan_column_ranges(plan& out, std::span<const column> columns, const counted_rows& rows,
                                 region list, u32 step);

// The bits of a row's string when no column's range is known.
u32 full_string_bits(std::span<const column> columns);

// The columns from `first` on that one launch takes.
column_batch describe_batch(std::span<const column> columns, u32 first, const counted_rows& rows);

// Adds the memory of those columns, and of the table's length, to the buffers of a kernel that reads columns.
template <class Buffers>
Buffers with_batch(Buffers buffers, std::span<const column> columns, u32 first, const counted_rows& rows) {
  const std::array keys{&buffers.keys_0, &buffers.keys_1, &buffers.keys_2};
  const std::array valid{&buffers.valid_0, &buffers.valid_1, &buffers.valid_2};
  for (u32 c = 0; c < LAUNCH_COLUMNS && first + c < columns.size(); ++c) {
    *keys.at(c) = region_of(columns[first + c].keys);
    *valid.at(c) = region_if(view_if(columns[first + c].valid));
  }
  buffers.lengths = rows.memory();
  return buffers;
}

}  // namespace lanesort::detail
