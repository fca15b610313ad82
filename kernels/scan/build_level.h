#pragma once

// The arguments of build_level_kernel.cl.

#include "kernels/block/chain.h"

BEGIN_COMMON

typedef struct {
  tile_chain chain;
  u32 level;  // the level that is read; the launch writes the one above
  u32 nodes;  // on that level of one tree
} build_level_arguments;

END_COMMON
