#pragma once

#include "kernels/base/packs.h"
#include "kernels/base/short_layout.h"

BEGIN_COMMON

enum { MAP_INPUTS = MAX_OPERANDS - 1, NOT_TRANSPOSED = -1 };

// The accesses that a thread has in flight for each operand. `widest` is the size of the widest operand's
// element.
#define LANESORT_MAP_ACCESSES(widest, wide, tiled) ((wide) ? ((tiled) ? 4 : 2) : (widest) <= 4 ? 8 : 4)

// A tile has two sides. The output runs along side 0 in memory, and each transposed input along side 1. In a
// wide launch those are axes 0 and 1. In a narrow one, a side runs through up to this many axes.
enum { MAX_SIDE_AXES = 3 };

typedef struct {
  u32 count;  // of tiles along the side
  divisor by_count;
  u32 side_log2;     // wide: of a tile's elements along the side
  u32 length;        // narrow: a tile's elements along the side
  u32 axes, extent;  // narrow: the side's axes, and the product of their extents
} tile_side;

// How the threads of a narrow launch cover a tile. They form a grid, in which neighbours lie along the side
// that the operand runs along. From access to access, the grid moves on by its own size along the moving
// side.
typedef struct {
  u32 threads[2];  // along each side
  divisor by_neighbours;
  u32 moving_side;
} thread_grid;

// The axes outside both sides count planes. Blocks take the same tile of each plane of a bundle before they
// move on to the next tile, so that an input which runs across the planes is found in the cache.
typedef struct {
  u32 planes;  // of a bundle; the last one may reach beyond `all_planes`
  divisor by_planes;
  u32 all_planes;
} bundling;

typedef struct {
  tile_side tiles[2];
  bundling bundles;
  thread_grid grids[2];           // for operands that run along side 0, and along side 1
  i32 transposed_at[MAP_INPUTS];  // the byte of shared memory where an input is transposed, or NOT_TRANSPOSED
  u32 pitch;                      // narrow: the elements in shared memory for each place along side 0
} tiling;

typedef struct {
  u32 operation;
  u32 accesses;       // flat: of a thread. A small launch ends sooner if that is 1.
  u32 begin, end;     // flat: the indices that whole vectors cover
  u32 count;          // flat: of all indices
  u16 whole_vectors;  // flat: whether each input's vectors lie as the output's do, or repeat one element
  u16 crosses_rows;   // flat: whether a vector may hold the end of one row and the start of the next
  u32 rank;
  short_axis axis[MAX_RANK];  // operands: the output, then the inputs
  tiling tiled;
} map_arguments;

END_COMMON
