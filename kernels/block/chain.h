#pragma once

// A chain is a sequence of tiles, each taken by one block, in which a block learns the sum of the totals of
// all earlier tiles. The totals form a tree in global memory. A node of level 0 holds one tile's total, and a
// node of the next level the sum of a group of WARP nodes. So the sum before a tile is that of fewer than
// WARP nodes on each level, no block waits for a long row of others, and floats add in one fixed order.

#include "kernels/base/integers.h"

BEGIN_COMMON

// What a launch does. Where blocks cannot wait for each other, the same kernel is launched twice.
enum {
  CHAIN_WAITS,    // the only launch: blocks fill the tree and read it
  CHAIN_TOTALS,   // the first of two: blocks give their totals, and must write no result
  CHAIN_IS_BUILT  // the tree is complete, or a chain is one tile and needs none
};

// The buffer of `links` starts with a counter of tickets, which has a cache line to itself. The trees of all
// chains follow, each with its levels in order.
enum { FIRST_LINK = 16 };

// A launch has one block for each tile of each of its chains.
typedef struct {
  u32 tiles;  // of one chain
  u32 levels;
  u32 nodes;  // of one tree
  u32 stage;
} tile_chain;

// The bits of a tile's number that one level takes.
enum { NODE_BITS = 5 };

COMMON_FUNCTION u32 groups_of_nodes(u32 nodes) { return (nodes + WARP - 1) / WARP; }

// The nodes on all the levels below this one.
COMMON_FUNCTION u32 nodes_below_level(u32 tiles, u32 level) {
  u32 nodes = 0;
  for (; level != 0; --level, tiles = groups_of_nodes(tiles)) nodes += tiles;
  return nodes;
}

END_COMMON
