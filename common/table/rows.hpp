#pragma once

// What the planners of tables share: the number of rows, flat operands, and the shapes of launches.

#include <optional>

#include "common/arithmetic.hpp"
#include "common/runtime/plan.hpp"
#include "common/table/tuning.hpp"
#include "kernels/table/runs.h"

namespace lanesort::detail {

inline const any_view* view_if(const std::optional<any_view>& operand) {
  return operand ? &*operand : nullptr;
}

// All rows of a table, or as many as one entry on the device says.
struct counted_rows {
  u64 extent;
  std::optional<any_view> lengths;

  region memory() const { return region_if(view_if(lengths)); }

  row_count count() const {
    const auto entry_bytes = static_cast<u32>(lengths ? size_of(lengths->dtype()) : 0);
    return {{.number = static_cast<i64>(extent), .entry_bytes = entry_bytes}, extent};
  }
};

// For a view of rank 1 or of one element, or for an operand that the call lacks.
inline flat_operand describe_flat(const any_view* view) {
  if (view == nullptr) return {};
  return {static_cast<u64>(view->size()), view->rank() == 1 ? view->strides()[0] : 0,
          static_cast<u32>(size_of(view->dtype())), 0};
}

inline u32 table_threads(const device_profile& device) {
  return std::min(table_tunings[device.row].threads, device.max_threads);
}

// A thread for each of this many things.
inline grid_shape grid_over(const device_profile& device, u64 count) {
  return {divide_up<u64>(count, table_threads(device)), table_threads(device)};
}

// For blocks that loop over the rows, with `items` for each thread at a time. The grid is capped, so a launch
// is cheap where the length on the device turns out small.
inline grid_shape looping_grid(const device_profile& device, u64 rows, u64 items) {
  grid_shape grid = grid_over(device, divide_up(rows, items));
  grid.blocks = std::min(grid.blocks, u64{device.compute_units} * table_tunings[device.row].unit_blocks);
  return grid;
}

inline u32 tiles_ahead(const device_profile& device) {
  return device.compute_units * table_tunings[device.row].tiles_ahead;
}

// A block for each tile in which runs are found; see `lay_out_run_tile`.
inline grid_shape run_grid(const device_profile& device, u64 rows, u32 key_bytes, u32 listed_bytes) {
  u32 threads = table_threads(device);
  const auto shared_bytes = [&] { return lay_out_run_tile(threads, key_bytes, listed_bytes).bytes; };
  while (threads > WARP && shared_bytes() > device.shared_bytes) threads -= WARP;
  return {divide_up<u64>(std::max<u64>(rows, 1), u64{threads} * RUN_ITEMS), threads, shared_bytes()};
}

}  // namespace lanesort::detail
