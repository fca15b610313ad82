// Builds one level of the trees of sums that kernels/block/chain.h describes, on a device whose blocks cannot
// wait for each other. A block is one warp, and sums one group of nodes.

#pragma parameters BYTES IS_FLOAT

#include "kernels/scan/build_level.h"

typedef NUMBER_OF(BYTES, IS_FLOAT) number;

#pragma instantiate "kernels/block/chain.cl" with NUMBER = number

typedef struct {
  __global u64* links;
} build_level_buffers;

FUNCTION void run(const build_level_arguments* a, build_level_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const u32 groups = groups_of_nodes(a->nodes), tree = block_index() / groups, group = block_index() % groups;
  const number sum = sum_of_nodes(node_of_tree(a->chain, buffers.links, tree, a->level, group * WARP),
                                  min(a->nodes - group * WARP, (u32)WARP), false, exchange);
  if (thread_index() == 0) post_node(node_of_tree(a->chain, buffers.links, tree, a->level + 1, group), sum);
}
