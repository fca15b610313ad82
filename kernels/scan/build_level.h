#pragma once

#include "kernels/block/chain.h"

BEGIN_COMMON

typedef struct {
  tile_chain chain;
  u32 level;  // the one below that which is built
  u32 nodes;  // on that level of one tree
} build_level_arguments;

END_COMMON
