// Sums across blocks, of the types that warp/scan.cl takes; see chain.h. A node is one link for each 32 bits
// of a NUMBER.

#pragma parameters NUMBER

#include "kernels/block/scan.cl"
#include "kernels/block/tickets.cl"

FUNCTION __global u64* node_of_tree(tile_chain chain, __global u64* links, u32 tree, u32 level, u32 node) {
  return links + FIRST_LINK +
         ((u64)tree * chain.nodes + nodes_below_level(chain.tiles, level) + node) * NUMBER_WORDS;
}

FUNCTION void post_node(__global u64* node, NUMBER sum) {
  number_in_words split;
  split.value = sum;
  UNROLL for (int i = 0; i < NUMBER_WORDS; ++i) post_link(node + i, split.words[i]);
}

FUNCTION NUMBER read_node(__global const u64* node, bool waits) {
  number_in_words joined;
  bool missing;
  do {
    missing = false;
    UNROLL for (int i = 0; i < NUMBER_WORDS; ++i) {
      const u64 link = poll_link(node + i);
      joined.words[i] = (u32)link;
      missing |= link >> 32 == 0;
    }
  } while (waits && missing);
  return joined.value;
}

// The sum of up to WARP nodes. A whole warp calls this, and its first thread gets the result. It is no
// barrier.
FUNCTION NUMBER sum_of_nodes(__global const u64* first, u32 count, bool waits, __local u32* exchange) {
#if HAS_SUBGROUPS
  NUMBER node = 0;
  if (index_in_warp() < count) node = read_node(first + index_in_warp() * NUMBER_WORDS, waits);
  warp_barrier();
  return warp_sum(node, exchange);
#else
  // Adding eight at a time keeps the rounding error of floats near that of a tree.
  NUMBER sum = 0;
  for (u32 i = 0; i < count && index_in_warp() == 0; i += 8) {
    NUMBER some = 0;
    for (u32 j = i; j < min(i + 8, count); ++j) some += read_node(first + j * NUMBER_WORDS, waits);
    sum += some;
  }
  return sum;
#endif
}

// The sum of the nodes before this one in its group.
FUNCTION NUMBER sum_of_siblings(tile_chain chain, __global const u64* node, u32 place,
                                __local u32* exchange) {
  const u32 count = place % WARP;
  return sum_of_nodes(node - count * NUMBER_WORDS, count, chain.stage == CHAIN_WAITS, exchange);
}

// Gives the total of the tile that `take_tile` gave as `ticket`, and returns the sum of the totals before it
// in its chain; under CHAIN_TOTALS, 0. The block's first thread must hold `total`. All threads must reach
// this call, and it is a barrier. Any tile but the last may set `chain.levels` to 0, and then only gives.
FUNCTION NUMBER sum_before_tile(tile_chain chain, __global u64* links, u32 ticket, NUMBER total,
                                __local u32* exchange) {
  const u32 tree = ticket / chain.tiles, tile = ticket - tree * chain.tiles;
  block_barrier();

  // The last tile of a group also posts the group's sum, before it waits for anything outside the group.
  if (warp_index() == 0 && chain.stage != CHAIN_IS_BUILT) {
    ROLLED for (u32 level = 0, place = tile;; ++level, place /= WARP) {
      __global u64* node = node_of_tree(chain, links, tree, level, place);
      if (index_in_warp() == 0) post_node(node, total);
      if (chain.stage != CHAIN_WAITS || place % WARP != WARP - 1 || level + 1 == chain.levels) break;
      total += sum_of_siblings(chain, node, place, exchange);
    }
  }

  // Each warp, from the last, reads a level.
  const u32 warps = block_threads() / WARP, levels = chain.stage == CHAIN_TOTALS ? 0 : chain.levels;
  ROLLED for (u32 level = warps - 1 - warp_index(); level < levels; level += warps) {
    const u32 place = tile >> level * NODE_BITS;
    const NUMBER sum =
        sum_of_siblings(chain, node_of_tree(chain, links, tree, level, place), place, exchange);
    if (index_in_warp() == 0) put_number(exchange + level, WARP, sum);
  }
  block_barrier();
  NUMBER before = 0;
  ROLLED for (u32 level = 0; level < levels; ++level) before += get_number(exchange + level, WARP);
  return before;
}
