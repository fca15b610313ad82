// Plans a segmented reduction; see kernels/segments/reduce.h.

#include <algorithm>

#include "common/arithmetic.hpp"
#include "common/elementwise/integers.hpp"
#include "common/order/key_order.hpp"
#include "common/segments/kernels.hpp"
#include "common/segments/segments.hpp"
#include "common/segments/tuning.hpp"
#include "common/sort/offsets.hpp"

namespace lanesort::detail {
namespace {

// The parameters of kernels/segments/summaries.cl.
parameter_values variant_for(dtype type, reduce_op op) {
  const int widened_bytes = std::max(size_of(type), 4);
  if (op == reduce_op::min || op == reduce_op::max) return {GREATEST_WORD, widened_bytes, 4};
  return is_float(type) ? parameter_values{ADD_FLOATS, widened_bytes, widened_bytes}
                        : parameter_values{ADD_INTEGERS, 8, 4};
}

// An order in which NaNs have the greatest words, and the key that any other beats has the word 0, so that
// both min and max are a maximum of words.
key_order order_for(dtype type, bool least) {
  const dtype widened = is_float(type) && type != dtype::float64 ? dtype::float32 : type;
  key_order order = make_key_order(widened, least, nan_order::last, ties::by_bits);
  if (type == dtype::boolean) order.flip &= 1;
  return order;
}

int element_kind_for(dtype type, reduce_op op) {
  if (type == dtype::float16) return HALF_ELEMENT;
  if (type == dtype::bfloat16) return BFLOAT16_ELEMENT;
  // For min and max, the key order handles the sign of a narrow integer, so it is widened as unsigned.
  return op == reduce_op::sum || type == dtype::boolean ? integer_kind_of(type) : UNSIGNED_INTEGER;
}

// A step that is a multiple of TREE_RUN makes a thread's leaves evenly spaced in shared memory. That is
// cheaper to address, and worth a few idle threads.
u32 row_step_for(u32 threads, u32 width) {
  const u32 most = threads / width;
  return most >= TREE_RUN && most % TREE_RUN <= most / 8 ? most / TREE_RUN * TREE_RUN : most;
}

// Whether the rows of a tile, in a group of columns, are one range of memory.
bool tiles_are_dense(const column_split& split) {
  const layout& shape = split.shape;
  return shape.axis[0].stride[ROWS_IN] == split.width &&
         (split.width == 1 || (split.groups == 1 && shape.rank == 2 && shape.axis[1].stride[ROWS_IN] == 1));
}

struct placed_path {
  segment_path path;
  region mended, splits;
};

placed_path plan_path(plan& out, const any_view& offsets, u64 rows, u32 tile_length) {
  const u32 threads = std::min(segments_tunings[out.device.row].split_threads, out.device.max_threads);
  offset_list list = list_of(offsets, rows);
  const u64 batch = divide_up<u64>(list.segments, out.device.compute_units);
  list.batch = static_cast<u32>(std::clamp<u64>(batch, threads, u64{1} << 30));
  const u64 tiles = divide_up<u64>(rows + list.segments + 1, tile_length);
  const placed_path placed{{list, static_cast<u32>(tiles), tile_length},
                           out.scratch(offsets.size() * list.bytes),
                           out.scratch(static_cast<i64>((tiles + 2) * sizeof(u64)))};

  const scratch_scope scope(out);
  const descent_search search = plan_find_descents(out, list, offsets);
  out.add(split_path_kernel, {},
          {divide_up<u64>(list.segments, list.batch), threads, 2 * threads * u32{sizeof(u64)}},
          {placed.path, search.blocks, 0},
          {.offsets = region_of(offsets),
           .descents = search.descents,
           .mended = placed.mended,
           .splits = placed.splits});
  return placed;
}

}  // namespace

void plan_segmented_reduce(plan& out, const any_view& x, const any_view& offsets, const any_view& result,
                           reduce_op op) {
  const segments_tuning& tuning = segments_tunings[out.device.row];
  const parameter_values variant = variant_for(x.dtype(), op);
  const auto summary_bytes = static_cast<u32>(variant[1]);
  u32 threads = std::bit_floor(std::min(tuning.tile_threads, out.device.max_threads));
  while (lay_out_reduce_tiles(threads, threads * THREAD_ROWS, summary_bytes).bytes >
             out.device.shared_bytes &&
         threads > WARP) {
    threads /= 2;
  }

  // An odd length puts the columns of a row in different banks.
  const column_split split = split_columns(x, result, std::min(tuning.most_columns, threads / 4));
  const u32 row_step = row_step_for(threads, split.width);
  const u32 tile_length = row_step * THREAD_ROWS - (split.width > 1 ? 1 : 0);

  const scratch_scope scope(out);
  const auto rows = static_cast<u64>(x.shape()[0]);
  const u64 tiles = divide_up<u64>(rows + static_cast<u64>(offsets.size()), tile_length);
  const placed_path placed = plan_path(out, offsets, rows, tile_length);
  const region pieces = out.scratch(static_cast<i64>(2 * tiles * split.columns * summary_bytes));
  const u32 per_unit = tiles_are_dense(split) ? out.device.compute_units / split.groups : 0;
  const segment_reduce_arguments arguments{
      .split = split,
      .path = placed.path,
      .order = order_for(x.dtype(), op == reduce_op::min),
      .element_bytes = static_cast<u8>(size_of(x.dtype())),
      .element_kind = static_cast<u8>(element_kind_for(x.dtype(), op)),
      .result_bytes = static_cast<u8>(size_of(result.dtype())),
      .is_mean = op == reduce_op::mean,
      .row_step = row_step,
      .tiles_ahead = tuning.tiles_ahead * per_unit,
      .early_tiles = tuning.early_tiles * per_unit,
      .mean_rows = static_cast<u32>(std::min<u64>(divide_up(rows, tiles), tile_length))};
  out.add(reduce_tiles_kernel, variant,
          {tiles * divide_up<u64>(split.columns, split.width), threads,
           lay_out_reduce_tiles(threads, tile_length, summary_bytes).bytes},
          arguments,
          {.x = region_unless_empty(x),
           .offsets = region_of(offsets),
           .mended = placed.mended,
           .splits = placed.splits,
           .pieces = pieces,
           .out = region_of(result)});
  if (tiles == 1) return;
  out.add(join_pieces_kernel, variant,
          {divide_up<u64>(tiles, threads) * split.columns, threads,
           tree_slots(joined_leaves(threads)) * summary_bytes},
          arguments,
          {.offsets = region_of(offsets),
           .mended = placed.mended,
           .splits = placed.splits,
           .pieces = pieces,
           .out = region_of(result)});
}

}  // namespace lanesort::detail
