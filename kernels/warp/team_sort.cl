// A bitonic network over the registers of a team: a power of two of threads, of one warp, with ITEMS items
// each. Only the forms without HAS_SUBGROUPS use `swapped`, which is shared memory for all items of the
// block.

#pragma parameters KEY_BYTES WITH_POSITIONS AS_DOUBLE ITEMS

#include "kernels/thread/networks.cl"
#include "kernels/warp/warp.cl"

// Keeps, item by item, the lesser or the greater of this thread's items and another's.
FUNCTION void keep_side(item* items, const item* theirs, const bool mirrored, bool greater) {
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    items[j] = lesser_or_greater(items[j], theirs[mirrored ? ITEMS - 1 - j : j], greater);
  }
}

#if !HAS_SUBGROUPS

// Gets the items of the thread `partner`, with `mirrored` in reverse. A barrier must come first.
FUNCTION void pass_items(item* theirs, const item* mine, u32 partner, bool mirrored, __local item* swapped) {
  UNROLL for (int j = 0; j < ITEMS; ++j) swapped[j * block_threads() + thread_index()] = mine[j];
  block_barrier();
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    theirs[j] = swapped[(mirrored ? ITEMS - 1 - j : j) * block_threads() + partner];
  }
}

#endif

// Afterwards member m of a team holds the items of ranks m * ITEMS and up. Comparing two sorted runs from
// opposite ends leaves two bitonic ones, which steps of falling distance then sort.
#if HAS_SUBGROUPS || HAS_SHUFFLES

// Gets the items of the thread whose index is this one's XOR `mask`.
FUNCTION void swap_items(item* theirs, const item* mine, u32 mask, __local item* swapped) {
#if !HAS_SUBGROUPS
  if (mask >= slice_threads()) {
    block_barrier();
    pass_items(theirs, mine, thread_index() ^ mask, false, swapped);
    return;
  }
#endif
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    UNROLL for (int i = 0; i < LIMBS; ++i) {
      theirs[j].limb[i] = subgroup_shuffle(mine[j].limb[i], thread_index() ^ mask);
    }
  }
}

FUNCTION void sort_team(item* items, u32 members, __local item* swapped) {
  sort_registers(items, ITEMS);
  ROLLED for (u32 run = 1; run < members; run *= 2) {
    item theirs[ITEMS];
    swap_items(theirs, items, 2 * run - 1, swapped);
    keep_side(items, theirs, true, (thread_index() & run) != 0);
    ROLLED for (u32 distance = run / 2; distance > 0; distance /= 2) {
      swap_items(theirs, items, distance, swapped);
      keep_side(items, theirs, false, (thread_index() & distance) != 0);
    }
    sort_bitonic(items, ITEMS);
  }
  if (!HAS_SUBGROUPS) block_barrier();  // The caller may reuse `swapped`.
}

#else

// The two loops of the version above are one here, as PoCL cannot compile barriers in nested loops.
FUNCTION void sort_team(item* items, u32 members, __local item* swapped) {
  sort_registers(items, ITEMS);
  ROLLED for (u32 run = 1, distance = 1;;) {
    block_barrier();
    if (run >= members) break;
    const bool mirrored = distance == run;
    item theirs[ITEMS];
    pass_items(theirs, items, thread_index() ^ (mirrored ? 2 * run - 1 : distance), mirrored, swapped);
    keep_side(items, theirs, false, (thread_index() & distance) != 0);
    if (distance == 1) sort_bitonic(items, ITEMS);
    run *= distance == 1 ? 2 : 1;
    distance = distance == 1 ? run : distance / 2;
  }
}

#endif
