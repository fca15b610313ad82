// Plans `compact`; see kernels/segments/compact.h.

#include <algorithm>

#include "common/arithmetic.hpp"
#include "common/scan/cumsum.hpp"
#include "common/segments/kernels.hpp"
#include "common/segments/segments.hpp"
#include "common/segments/tuning.hpp"

namespace lanesort::detail {

void plan_compact(plan& out, const any_view& x, const any_view& keep, const any_view& kept,
                  const any_view& count_out) {
  const u32 threads =
      std::bit_floor(std::min(segments_tunings[out.device.row].move_threads, out.device.max_threads));
  const auto rows = static_cast<u64>(keep.size());
  const u64 tile_length = u64{threads} * THREAD_MARKS * MARKED_ROWS,
            tiles = std::max<u64>(divide_up(rows, tile_length), 1);

  const scratch_scope scope(out);
  const region marks = out.scratch(static_cast<i64>(tiles * threads * THREAD_MARKS * sizeof(u64)));
  const any_view counts = out.scratch_view(dtype::int64, dims(tiles));
  out.add(rank_rows_kernel, {}, {tiles, threads}, {rows, keep.strides()[0]},
          {.keep = region_unless_empty(keep), .marks = marks, .counts = region_of(counts)});
  if (tiles > 1) plan_cumsum(out, counts, counts, 0, false);

  // With nothing to move, one block still writes the count.
  const bool moves = !x.empty() && !kept.empty();
  const column_split split = split_columns(x, kept, threads);
  const u32 row_step = std::bit_floor(threads / split.width);
  const u64 blocks =
      divide_up<u64>(rows, u64{row_step} * MOVED_ROWS) * divide_up<u64>(split.columns, split.width);
  out.add(move_rows_kernel, {size_of(x.dtype())},
          {moves ? blocks : 1, round_up<u32>(row_step * split.width, WARP)},
          {.split = split,
           .capacity = moves ? static_cast<u64>(kept.shape()[0]) : 0,
           .tiles = static_cast<u32>(tiles),
           .tile_shift = log2_up(tile_length),
           .row_step = row_step,
           .count_bytes = static_cast<u32>(size_of(count_out.dtype()))},
          {.x = region_unless_empty(x),
           .marks = marks,
           .kept_through = region_of(counts),
           .out = region_unless_empty(kept),
           .count_out = region_of(count_out)});
}

}  // namespace lanesort::detail
