// Reads the offsets of a segmented reduction, and finds their places in the *path*, the sequence in which
// offsets and rows are merged; see reduce.h.

#include "kernels/base/offsets.cl"
#include "kernels/segments/reduce.h"

// Offsets that never descend: the caller's if they do not, and otherwise a *mended* copy, in which split_path
// has raised each to the largest before it.
typedef struct {
  offset_list list;
  __global const void* entries;
} rising_offsets;

FUNCTION rising_offsets choose_offsets(const segment_path* path, bool descends, __global const void* given,
                                       __global const void* mended) {
  const rising_offsets chosen = {
      {path->list.segments, path->list.keys, descends ? 1 : path->list.stride, path->list.bytes, 0},
      descends ? mended : given};
  return chosen;
}

FUNCTION u64 row_of_offset(const rising_offsets* rising, u64 index) {
  return clamped_offset(&rising->list, rising->entries, index);
}

FUNCTION u64 place_in_path(const rising_offsets* rising, u64 index) {
  return index + row_of_offset(rising, index);
}

// `splits` holds the number of offsets before each tile, then the number of all offsets, and then this flag.
FUNCTION bool offsets_descend(const segment_path* path, __global const u64* splits) {
  return splits[(u64)path->tiles + 1] != 0;
}
