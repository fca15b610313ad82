// A tree in shared memory, from which one thread gets the total of any range of leaves in a few steps. A
// total is made of that range's leaves alone, in a fixed order, so large neighbours cost it no digits.
//
// `COMBINE(a, b)` joins two NODEs, and 0 changes nothing. The leaves are a multiple of TREE_RUN squared, and
// at most TREE_RUN for each thread.

#pragma parameters NODE COMBINE

#include "kernels/block/range_tree.h"

// Builds the two levels above the one of `count` nodes that starts at node `first`.
FUNCTION void build_two_levels(__local NODE* tree, u32 first, u32 count) {
  const u32 t = thread_index();
  if (t < count / TREE_RUN) {
    __local const NODE* run = tree + tree_slot(first + t * TREE_RUN);
    NODE parents[4];
    UNROLL for (int j = 0; j < 4; ++j) {
      parents[j] = COMBINE(COMBINE(run[4 * j], run[4 * j + 1]), COMBINE(run[4 * j + 2], run[4 * j + 3]));
    }
    UNROLL for (int j = 0; j < 4; ++j) tree[tree_slot(first + count + 4 * t) + j] = parents[j];
    tree[tree_slot(first + count + count / 4 + t)] =
        COMBINE(COMBINE(parents[0], parents[1]), COMBINE(parents[2], parents[3]));
  }
}

// All threads must reach this call, once they have written every leaf i to `tree_slot(i)`. It is a barrier.
FUNCTION void build_tree(__local NODE* tree, u32 leaves) {
  block_barrier();
  build_two_levels(tree, 0, leaves);
  block_barrier();
  build_two_levels(tree, leaves + leaves / 4, leaves / TREE_RUN);
  block_barrier();
}

// The total of up to three nodes that have one parent.
FUNCTION NODE total_of_siblings(__local const NODE* tree, u32 first, u32 count) {
  __local const NODE* nodes = tree + tree_slot(first);
  NODE total = count > 0 ? nodes[0] : 0;
  if (count > 1) total = COMBINE(total, nodes[1]);
  if (count > 2) total = COMBINE(total, nodes[2]);
  return total;
}

// The total of the leaves [low, high). On each level it takes the nodes at both ends whose parents reach
// outside the range. Node n of any level has the parent `leaves + n / 4`.
FUNCTION NODE range_total(__local const NODE* tree, u32 leaves, u32 low, u32 high) {
  const u32 top = leaves + leaves / 4 + leaves / 16 + leaves / 64;
  NODE total = 0;
  ROLLED while (low < min(high, top)) {
    const u32 inner_low = min(high, (low + 3) & ~3u), inner_high = max(inner_low, high & ~3u);
    total = COMBINE(total, COMBINE(total_of_siblings(tree, low, inner_low - low),
                                   total_of_siblings(tree, inner_high, high - inner_high)));
    low = leaves + inner_low / 4;
    high = leaves + inner_high / 4;
  }
  ROLLED for (; low < high; ++low) total = COMBINE(total, tree[tree_slot(low)]);
  return total;
}
