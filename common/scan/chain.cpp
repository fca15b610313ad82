#include "common/scan/chain.hpp"

#include <limits>

#include "common/elementwise/clear_counters.hpp"
#include "common/failure.hpp"

namespace lanesort::detail {

placed_chain begin_chain(plan& out, const chain_shape& shape) {
  if (shape.chains * shape.tiles > std::numeric_limits<i32>::max()) {
    fail(errc::unsupported, "a scan would need ", shape.chains * shape.tiles, " blocks");
  }
  const auto tiles = static_cast<u32>(shape.tiles);
  if (tiles == 1) return {single_tile, {}};

  const u32 levels = divide_up<u32>(log2_up(tiles), NODE_BITS), nodes = nodes_below_level(tiles, levels);
  const u64 count = FIRST_LINK + shape.chains * nodes * static_cast<u64>(size_of(shape.number) / 4);
  const region links = out.scratch(static_cast<i64>(count * sizeof(u64)));
  plan_clear_counters(out, links, 2 * count);
  return {{tiles, levels, nodes, out.device.has_forward_progress ? CHAIN_WAITS : CHAIN_TOTALS}, links};
}

void build_trees(plan& out, const chain_shape& shape, const placed_chain& placed) {
  u32 nodes = placed.chain.tiles;
  for (u32 level = 0; level + 1 < placed.chain.levels; ++level, nodes = groups_of_nodes(nodes)) {
    out.add(build_level_kernel, {size_of(shape.number), is_float(shape.number)},
            {shape.chains * groups_of_nodes(nodes), WARP}, {placed.chain, level, nodes}, {placed.links});
  }
}

}  // namespace lanesort::detail
