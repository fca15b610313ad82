// Checks and plans `searchsorted`; see kernels/search/search.h.

#include <lanesort/searchsorted.hpp>

#include "common/arithmetic.hpp"
#include "common/elementwise/clear_counters.hpp"
#include "common/elementwise/per_lane.hpp"
#include "common/failure.hpp"
#include "common/layout/layout.hpp"
#include "common/layout/output_shapes.hpp"
#include "common/order/key_order.hpp"
#include "common/runtime/execute.hpp"
#include "common/search/kernels.hpp"
#include "common/search/tuning.hpp"

namespace lanesort {

using namespace detail;

namespace {

struct search_task {
  search_operands operands;  // A lane of its layout is all the queries that search the same keys.
  layout flat;               // the same elements in the order of the output's memory
  u32 key_bytes;
  region out, queries, keys, lengths;

  parameter_values parameters() const { return {static_cast<int>(key_bytes)}; }
  specializations constants() const { return {{{"ORDER_KIND", static_cast<int>(operands.order.kind)}}}; }
  u32 word_bytes() const { return std::max(key_bytes, 4U); }
};

// The strides of an operand over `shape`, to whose last axes its own are aligned. They are 0 where it
// broadcasts, and on the last axis.
dims strides_of_lanes(const any_view& operand, const dims& shape) {
  dims strides;
  for (int d = operand.rank() - shape.size(); d < operand.rank(); ++d) {
    strides.push_back(d < 0 || d + 1 == operand.rank() || operand.shape()[d] == 1 ? 0 : operand.strides()[d]);
  }
  return strides;
}

search_task describe_search(const any_view& sorted, const any_view& queries, const any_view& out,
                            const key_order& order, const searchsorted_options& options) {
  const any_view lengths = options.lengths.value_or(any_view()), spread = queries.broadcast_to(out.shape());
  const dims of_keys = strides_of_lanes(sorted, out.shape()),
             of_lengths = strides_of_lanes(lengths, out.shape());
  const operand_strides strides{&out.strides(), &spread.strides(), &of_keys, &of_lengths};
  axis_set lane;
  for (int d = 0; d < out.rank(); ++d)
    lane[static_cast<std::size_t>(d)] = of_keys[d] == 0 && of_lengths[d] == 0;

  const i64 capacity = sorted.shape()[sorted.rank() - 1];
  return {.operands = {.shape = collapse(out.shape(), strides, lane),
                       .order = order,
                       .lengths = {.number = capacity,
                                   .lane_stride = 1,
                                   .entry_bytes =
                                       options.lengths ? static_cast<u32>(size_of(lengths.dtype())) : 0},
                       .capacity = static_cast<u64>(capacity),
                       .key_stride = sorted.strides()[sorted.rank() - 1],
                       .right = options.right,
                       .index_bytes = static_cast<u32>(size_of(out.dtype()))},
          .flat = collapse(out.shape(), strides),
          .key_bytes = static_cast<u32>(size_of(sorted.dtype())),
          .out = region_of(out),
          .queries = region_of(queries),
          .keys = sorted.empty() ? region{} : region_of(sorted),
          .lengths = options.lengths ? region_of(lengths) : region{}};
}

void plan_bisect(plan& out, const search_task& task, const bisect_arguments& arguments, region places) {
  const u32 threads = std::min(128U, out.device.max_threads);
  out.add(bisect_kernel, task.parameters(), {divide_up<u64>(arguments.count, threads), threads}, arguments,
          {.out = places, .queries = task.queries, .keys = task.keys, .lengths = task.lengths},
          task.constants());
}

// Divides the bits of a result among the three stages: the top, the index and the leaf. A block reads a key
// for each node of its top, so that has at most half as many nodes as the block has queries.
descent_arguments shape_descent(const device_profile& device, const search_task& task, u64 block_queries) {
  const search_tuning& tuning = search_tunings[device.row];
  const u64 capacity = task.operands.capacity, lanes = lane_count(task.operands.shape);
  const u32 bits = log2_up(capacity), node_bits = index_node_bits(task.key_bytes);
  const u64 room = std::min(tuning.top_bytes, device.shared_bytes) / task.word_bytes();

  descent_arguments a{.operands = task.operands, .queries = lane_length(task.operands.shape)};
  a.top_bits = std::min(bits, log2_down(std::min(room, block_queries / 2)));
  a.leaf_bits = bits - a.top_bits;
  const u32 least_leaf_bits =
      node_bits + ((capacity >> node_bits) * task.word_bytes() > tuning.cached_index_bytes ? 1 : 0);
  if (a.leaf_bits <= least_leaf_bits + 1 || lanes * a.queries < tuning.least_indexed_queries ||
      a.queries * tuning.most_keys_a_query < capacity) {
    return a;
  }
  a.levels =
      std::min(divide_up(a.leaf_bits - least_leaf_bits, node_bits), (bits - least_leaf_bits) / node_bits);
  a.top_bits = std::min(a.top_bits, bits - least_leaf_bits - a.levels * node_bits);
  a.leaf_bits = bits - a.top_bits - a.levels * node_bits;
  for (u32 level = 0; level < a.levels; ++level) {
    a.index_words +=
        index_level_words(static_cast<u32>(capacity), a.leaf_bits + level * node_bits, task.key_bytes);
  }
  return a;
}

// Searches the tiles whose queries are close together, and returns the list of the others.
region plan_near_tiles(plan& out, const search_task& task, descent_arguments a, u32 threads, u64 tiles) {
  const region listed = out.scratch(static_cast<i64>(4 * (tiles + 1)));
  const scratch_scope scope(out);
  const region edges = out.scratch(static_cast<i64>(4 * (tiles + 1)));
  plan_clear_counters(out, listed, 1);
  a.operands.index_bytes = 4;
  plan_bisect(out, task, {a.operands, tiles + 1, u64{threads} * SEARCH_ITEMS, a.queries - 1}, edges);
  a.operands.index_bytes = task.operands.index_bytes;
  a.top_bits = std::min(search_tunings[out.device.row].near_top_bits,
                        log2_down(out.device.shared_bytes / task.word_bytes()));
  out.add(descend_near_kernel, task.parameters(), {tiles, threads, task.word_bytes() << a.top_bits}, a,
          {.out = task.out, .queries = task.queries, .keys = task.keys, .edges = edges, .listed = listed},
          task.constants());
  return listed;
}

void plan_descent(plan& out, const search_task& task) {
  const search_tuning& tuning = search_tunings[out.device.row];
  const u64 lanes = lane_count(task.operands.shape), queries = lane_length(task.operands.shape);
  const auto threads = static_cast<u32>(std::min<u64>(
      {tuning.threads, out.device.max_threads, round_up<u64>(divide_up<u64>(queries, SEARCH_ITEMS), WARP)}));
  const u64 tiles = divide_up(queries, u64{threads} * SEARCH_ITEMS);
  const u64 resident = u64{tuning.blocks_a_unit} * out.device.compute_units;
  const auto blocks_of_lane = [&](u64 blocks) {
    return static_cast<u32>(std::clamp<u64>(blocks / lanes, 1, tiles));
  };
  descent_arguments a = shape_descent(out.device, task, queries / blocks_of_lane(resident));

  const scratch_scope scope(out);
  const bool looks_near = lanes == 1 && a.operands.shape.lane_rank == 1 &&
                          std::min(queries, a.operands.capacity) >= tuning.least_near_length;
  const region listed = looks_near ? plan_near_tiles(out, task, a, threads, tiles) : region{};
  const region index = out.scratch(static_cast<i64>(lanes * a.index_words * task.word_bytes()));
  if (a.levels != 0) {
    a.blocks =
        static_cast<u32>(std::min<u64>(divide_up(a.index_words, threads), divide_up(2 * resident, lanes)));
    out.add(build_index_kernel, task.parameters(), {lanes * a.blocks, threads}, a,
            {.index = index, .keys = task.keys, .lengths = task.lengths, .listed = listed}, task.constants());
  }

  // More waves of blocks end more evenly, as long as building their tops stays a small part of their work.
  const u64 waves = std::clamp<u64>(lanes * queries / resident >> (a.top_bits + 4), 1, 8);
  a.blocks = blocks_of_lane(waves * resident);
  out.add(descend_kernel, task.parameters(), {lanes * a.blocks, threads, task.word_bytes() << a.top_bits}, a,
          {task.out, task.queries, task.keys, task.lengths, index, listed}, task.constants());
}

void plan_search(plan& out, const search_task& task) {
  const search_tuning& tuning = search_tunings[out.device.row];
  const u64 queries = lane_length(task.operands.shape), count = queries * lane_count(task.operands.shape);
  if (queries >= tuning.least_lane_queries && count >= tuning.least_queries && task.operands.capacity != 0 &&
      task.operands.capacity <= u64{1} << 31) {
    return plan_descent(out, task);
  }
  bisect_arguments arguments{task.operands, count, 1, count - 1};
  arguments.operands.shape = task.flat;
  plan_bisect(out, task, arguments, task.out);
}

}  // namespace

void searchsorted(const queue& q, const any_view& sorted, const any_view& queries,
                  const any_view& indices_out, const searchsorted_options& options) {
  named("searchsorted", [&] {
    check_is_key({"sorted", &sorted});
    check_same_type({"sorted", &sorted}, {"queries", &queries});
    const key_order order =
        make_key_order(sorted.dtype(), options.descending, options.nans, ties::by_position);
    const dims wanted = searched_shape(sorted.shape(), queries.shape());
    require(indices_out.shape() == wanted, "indices_out has shape ", indices_out.shape(),
            ", but sorted of shape ", sorted.shape(), " and queries of shape ", queries.shape(), " give ",
            wanted);
    const int axis = sorted.rank() - 1;
    check_indices({"indices_out", &indices_out}, sorted.shape()[axis] + 1);
    const any_view* lengths = options.lengths ? &*options.lengths : nullptr;
    if (lengths != nullptr) {
      check_per_lane<i64>("lengths", *lengths, sorted.shape(),
                          axis_set().set(static_cast<std::size_t>(axis)));
    }
    const checked_call checked(q, {{"sorted", &sorted}, {"queries", &queries}, {"lengths", lengths}},
                               {{"indices_out", &indices_out}});
    if (indices_out.empty()) return;
    const search_task task = describe_search(sorted, queries, indices_out, order, options);
    execute(checked, [&](plan& out) { plan_search(out, task); });
  });
}

}  // namespace lanesort
