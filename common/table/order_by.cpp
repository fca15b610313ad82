// Chooses how to order a table, and narrows it down where there is a limit.

#include "common/table/order_by.hpp"

#include "common/order/key_order.hpp"
#include "common/select/top_k.hpp"
#include "common/sort/sort.hpp"

namespace lanesort::detail {
namespace {

static_assert(max_columns == MAX_COLUMNS);

u32 full_word_bits(const column& each) {
  return each.keys.dtype() == dtype::boolean ? 1 : 8 * static_cast<u32>(size_of(each.keys.dtype()));
}

void plan_leaders(plan& out, std::span<const column> columns, const counted_rows& rows, u32 group_bits,
                  region leaders, region group_count) {
  const scratch_scope scope(out);
  const u64 groups = divide_up(rows.extent, u64{1} << group_bits);
  const region running = out.scratch(static_cast<i64>(groups * WARP * sizeof(u32)));
  for (u32 first = 0; first < columns.size(); first += LAUNCH_COLUMNS) {
    const lead_groups_buffers own{.running = running, .leaders = leaders, .group_count = group_count};
    out.add(lead_groups_kernel, {}, grid_over(out.device, groups * WARP),
            {describe_batch(columns, first, rows), group_bits, first + LAUNCH_COLUMNS >= columns.size()},
            with_batch(own, columns, first, rows));
  }
}

// Orders the groups' leaders, and then all rows of the first `limit` groups. Groups of about sqrt(rows /
// limit) rows make those two sorts equally long.
void plan_grouped_limit(plan& out, std::span<const column> columns, const counted_rows& rows,
                        const any_view& indices_out) {
  const auto limit = static_cast<u64>(indices_out.size());
  const u32 group_bits = std::clamp((log2_down(rows.extent / limit) + 1) / 2, 5U, 10U);
  const u64 groups = divide_up(rows.extent, u64{1} << group_bits);
  const any_view chosen = out.scratch_view(dtype::uint32, {limit});
  const any_view count = out.scratch_view(dtype::int32, {1});
  {
    const scratch_scope scope(out);
    const any_view leaders = out.scratch_view(dtype::int32, {groups});
    plan_leaders(out, columns, rows, group_bits, region_of(leaders), region_of(count));
    plan_row_sort(out, columns, {groups, count}, &leaders, chosen);
  }

  // The groups return to the table's order, which keeps the second sort stable.
  plan_sort(out, {&chosen, nullptr, &chosen, nullptr}, {});
  const any_view candidates = out.scratch_view(dtype::int32, {limit << group_bits});
  out.add(expand_groups_kernel, {}, grid_over(out.device, limit << group_bits),
          {rows.count(), group_bits, static_cast<u32>(limit)},
          {.lengths = rows.memory(),
           .chosen = region_of(chosen),
           .list = region_of(candidates),
           .listed = region_of(count)});
  plan_row_sort(out, columns, {limit << group_bits, count}, &candidates, indices_out);
}

}  // namespace

u32 full_string_bits(std::span<const column> columns) {
  u32 bits = 0;
  for (const column& each : columns) bits += full_word_bits(each) + (each.valid ? 1 : 0);
  return bits;
}

column_batch describe_batch(std::span<const column> columns, u32 first, const counted_rows& rows) {
  const u32 count = std::min<u32>(LAUNCH_COLUMNS, static_cast<u32>(columns.size()) - first);
  column_batch batch{.rows = rows.count(), .first = first, .count = count};
  for (u32 c = 0; c < count; ++c) {
    const column& each = columns[first + c];
    const u32 end_bit = full_string_bits(columns.first(first + c + 1));
    batch.columns[c] = {
        .order = make_key_order(each.keys.dtype(), each.descending, each.nans, ties::by_position),
        .field = {0, end_bit - full_word_bits(each), full_word_bits(each)},
        .stride = each.keys.strides()[0],
        .valid_stride = describe_flat(view_if(each.valid)).stride,
        .key_bytes = static_cast<u32>(size_of(each.keys.dtype())),
        .has_nulls = each.valid.has_value(),
        .nulls_first = each.nulls_first};
  }
  return batch;
}

column_ranges plan_column_ranges(plan& out, std::span<const column> columns, const counted_rows& rows,
                                 region list, u32 step) {
  grid_shape grid = looping_grid(out.device, rows.extent, ROW_BATCH);
  const auto parts = static_cast<u32>(std::min(grid.blocks, u64{4} * out.device.compute_units));
  const region ranges = out.scratch(static_cast<i64>(MAX_COLUMNS * sizeof(column_range) * parts));
  for (u32 first = 0; first < columns.size(); first += LAUNCH_COLUMNS) {
    column_batch batch = describe_batch(columns, first, rows);
    for (table_column& each : batch.columns) {
      each.stride *= step;
      each.valid_stride *= step;
    }
    grid.blocks = u64{parts} * batch.count;
    out.add(measure_columns_kernel, {}, grid, {batch, parts, 0},
            with_batch(measure_columns_buffers{.list = list, .ranges = ranges}, columns, first, rows));
  }
  measured_table table{rows.count(), static_cast<u32>(columns.size()), parts, 0, 0};
  for (u32 c = 0; c < table.columns; ++c) table.with_nulls |= columns[c].valid ? 1U << c : 0;
  return {table, ranges};
}

void plan_order_by(plan& out, std::span<const column> columns, const any_view& indices_out,
                   const order_by_options& options) {
  const scratch_scope scope(out);
  const column& first = columns.front();
  if (columns.size() == 1 && !first.valid && !options.lengths) {
    return plan_top_k(out, {&first.keys, nullptr, nullptr, &indices_out},
                      {.largest = first.descending, .nans = first.nans});
  }

  // A group has at least a row for each thread of a warp, and the chosen ones should hold at most half the
  // table.
  const counted_rows rows{static_cast<u64>(first.keys.size()), options.lengths};
  const bool narrows = rows.extent >= table_tunings[out.device.row].grouped_rows &&
                       static_cast<u64>(indices_out.size()) * 2 * WARP <= rows.extent;
  if (narrows) return plan_grouped_limit(out, columns, rows, indices_out);
  plan_row_sort(out, columns, rows, nullptr, indices_out);
}

}  // namespace lanesort::detail
