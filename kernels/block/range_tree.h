#pragma once

// The shared memory of range_tree.cl.

#include "kernels/base/integers.h"

BEGIN_COMMON

// A node joins four of the level below. A thread builds two levels at a time, over a run of 16.
enum { TREE_RUN = 16 };

// The five levels follow each other, from the leaves up. A gap after each run keeps threads in different
// banks.
COMMON_FUNCTION u32 tree_slot(u32 node) { return node + node / TREE_RUN; }

COMMON_FUNCTION u32 tree_slots(u32 leaves) { return tree_slot(leaves + leaves / 3); }

END_COMMON
