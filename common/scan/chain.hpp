#pragma once

// Plans a kernel whose blocks need the sum of what earlier blocks found; see kernels/block/chain.h.

#include "common/runtime/plan.hpp"
#include "generated/build_level_kernel.hpp"
#include "kernels/block/chain.h"

namespace lanesort::detail {

inline constexpr kernel build_level_kernel(build_level_file);

// For a launch of such a kernel in which each block stands alone. Its links are null.
inline constexpr tile_chain single_tile{.tiles = 1, .stage = CHAIN_IS_BUILT};

struct chain_shape {
  u64 chains;
  u64 tiles;     // of each, at least 1
  dtype number;  // the kernel's NUMBER: uint32, uint64, float32 or float64
};

struct placed_chain {
  tile_chain chain;
  region links;
};

// Takes and clears the scratch of the chains, and describes their first launch.
placed_chain begin_chain(plan& out, const chain_shape& shape);

// Adds the launches that complete the trees after a launch under CHAIN_TOTALS.
void build_trees(plan& out, const chain_shape& shape, const placed_chain& placed);

// Calls `add_launch(tile_chain, region links)` once or twice, for a launch of `chains * tiles` blocks.
template <class AddLaunch>
void plan_chain(plan& out, const chain_shape& shape, const AddLaunch& add_launch) {
  const scratch_scope scope(out);
  placed_chain placed = begin_chain(out, shape);
  if (placed.chain.stage == CHAIN_TOTALS) {
    add_launch(placed.chain, placed.links);
    build_trees(out, shape, placed);
    placed.chain.stage = CHAIN_IS_BUILT;
  }
  add_launch(placed.chain, placed.links);
}

}  // namespace lanesort::detail
