// Sorts the rows of a table by numbered keys, if they fit; see kernels/table/order_by/order_by.h.

#include "common/sort/sort.hpp"
#include "common/table/order_by.hpp"

namespace lanesort::detail {

counted_rows plan_numbered_sort(plan& out, std::span<const column> columns, const counted_rows& rows,
                                const any_view& numbered, const any_view& indices_out) {
  const any_view state = out.scratch_view(dtype::int32, {sizeof(row_scales) / 4});
  const region scales = region_of(state);
  const counted_rows fitting{rows.extent, state.slice(0, 0, 1)};
  const u32 row_bits = log2_up(rows.extent);
  const auto add_fit = [&](const counted_rows& measured, u32 step, bool follows_sample) {
    const scratch_scope scope(out);
    column_ranges found = plan_column_ranges(out, columns, measured, {}, step);
    found.table.rows = rows.count();
    out.add(fit_scales_kernel, {}, {1, table_threads(out.device)}, {found.table, row_bits, follows_sample},
            {.lengths = rows.memory(), .ranges = found.memory, .scales = scales});
  };

  // Most tables that do not fit show it in a sample, and are then not measured whole. Rows beyond a length
  // must not be read, so with one the sample is the first rows.
  const u64 sampled = std::min<u64>(rows.extent, table_tunings[out.device.row].sampled_rows);
  add_fit({sampled, rows.lengths}, rows.lengths ? 1 : static_cast<u32>(rows.extent / sampled), false);
  add_fit(fitting, 1, true);

  const grid_shape grid = looping_grid(out.device, rows.extent, ROW_BATCH);
  for (u32 first = 0; first < columns.size(); first += LAUNCH_COLUMNS) {
    out.add(number_rows_kernel, {}, grid, describe_batch(columns, first, fitting),
            with_batch(number_rows_buffers{.scales = scales, .numbered = region_of(numbered)}, columns, first,
                       fitting));
  }
  plan_sort(out, {&numbered, nullptr, &numbered, nullptr}, {.lengths = fitting.lengths});
  out.add(take_rows_kernel, {}, grid, {describe_flat(&indices_out), row_bits, 0},
          {.scales = scales, .numbered = region_of(numbered), .indices_out = region_of(indices_out)});
  return {rows.extent, state.slice(0, 1, 2)};
}

}  // namespace lanesort::detail
