// The engine of every elementwise operation: out = apply(a, b, c).
//
// If WIDE, an access moves 16 bytes of the widest operand, and otherwise one element. If TILED, some input
// runs along axis 1 in memory, and is transposed in shared memory. An absent input has 0 bytes. `operation`
// is below OPERATIONS in
//
//   pack apply(const map_arguments*, int operation, pack a, pack b, pack c)   for one element of each.
//
// The first LIMB_OPERATIONS of those also take all the elements of a limb at once.

#pragma parameters WIDE TILED OUT_BYTES A_BYTES B_BYTES C_BYTES OPERATIONS LIMB_OPERATIONS apply

#include "kernels/base/layout.cl"
#include "kernels/base/packs.cl"
#include "kernels/elementwise/map.h"

enum {
  WIDEST = (OUT_BYTES | A_BYTES | B_BYTES | C_BYTES) >= 16  ? 16
           : (OUT_BYTES | A_BYTES | B_BYTES | C_BYTES) >= 8 ? 8
           : (OUT_BYTES | A_BYTES | B_BYTES | C_BYTES) >= 4 ? 4
           : (OUT_BYTES | A_BYTES | B_BYTES | C_BYTES) >= 2 ? 2
                                                            : 1,
  INPUTS = C_BYTES != 0   ? 3
           : B_BYTES != 0 ? 2
                          : 1,
  VECTOR_LENGTH = LANESORT_VECTOR_LENGTH(WIDEST, WIDE),
  ACCESSES = LANESORT_MAP_ACCESSES(WIDEST, WIDE, TILED),
  ACCESSES_LOG2 = (ACCESSES > 1) + (ACCESSES > 2) + (ACCESSES > 4) + (ACCESSES > 8),
};

FUNCTION int input_bytes(const int k) { return k == 0 ? A_BYTES : k == 1 ? B_BYTES : C_BYTES; }

typedef struct {
  __global u8* out;
  __global const u8* a;
  __global const u8* b;
  __global const u8* c;
} map_buffers;

// What a thread holds between its loads and its stores.
typedef struct {
  pack input[MAP_INPUTS][ACCESSES];
  i32 out_offset[ACCESSES];
  bool live[ACCESSES];
} holdings;

// In unsigned arithmetic, so that an access beyond the end, which is never made, may wrap.
typedef struct {
  u32 of[MAX_OPERANDS];
} short_offsets;

// As `locate`, in 32 bits and for several indices at once, so that each axis is read once. Uses up `index`.
FUNCTION void locate_all(const map_arguments* a, u32 first, u32* index, short_offsets* at, const int count) {
  UNROLL for (int i = 0; i < count; ++i) { UNROLL for (int k = 0; k <= INPUTS; ++k) at[i].of[k] = 0; }
  u32 d = first;
  ROLLED for (; d + 1 < a->rank; ++d) {
    UNROLL for (int i = 0; i < count; ++i) {
      const u32 rest = quotient(index[i], a->axis[d].by_extent);
      const u32 along = index[i] - rest * a->axis[d].extent;
      UNROLL for (int k = 0; k <= INPUTS; ++k) at[i].of[k] += along * a->axis[d].stride[k];
      index[i] = rest;
    }
  }
  UNROLL for (int i = 0; i < count; ++i) {
    UNROLL for (int k = 0; k <= INPUTS; ++k) at[i].of[k] += index[i] * a->axis[d].stride[k];
  }
}

// The last block of a ragged launch takes the elements before the first vector and after the last, one to a
// thread.
FUNCTION bool takes_ends(const map_arguments* a) {
  return WIDE && !TILED && a->count != a->end - a->begin && block_index() + 1 == grid_blocks();
}

// Vectors follow one another through the index space. One may run over the end of a row, where the output is
// dense and an input may jump; a row is at least a vector long.
FUNCTION void load_flat(const map_arguments* a, __global const u8* const* inputs, holdings* held,
                        const int accesses) {
  const short_axis* row = &a->axis[0];
  const bool ends = takes_ends(a);
  u32 index[ACCESSES], rest[ACCESSES];
  UNROLL for (int i = 0; i < accesses; ++i) {
    index[i] = a->begin + ((block_index() * accesses + i) * block_threads() + thread_index()) * VECTOR_LENGTH;
    if (ends)
      index[i] = i != 0 ? a->count : thread_index() + (thread_index() < a->begin ? 0 : a->end - a->begin);
    rest[i] = index[i];
  }
  short_offsets at[ACCESSES];
  locate_all(a, 0, rest, at, accesses);

  u32 left[ACCESSES];
  short_offsets jump[ACCESSES];
  UNROLL for (int i = 0; i < accesses; ++i) {
    held->live[i] = index[i] < (ends ? a->count : a->end);
    held->out_offset[i] = (i32)at[i].of[0];
    left[i] = VECTOR_LENGTH;
    UNROLL for (int k = 1; k <= INPUTS; ++k) jump[i].of[k] = 0;
  }
  if (WIDE && a->crosses_rows && !ends) {
    UNROLL for (int i = 0; i < accesses; ++i) {
      rest[i] = (quotient(index[i], row->by_extent) + 1) * row->extent;
      left[i] = rest[i] - index[i];
    }
    locate_all(a, 0, rest, jump, accesses);
    UNROLL for (int i = 0; i < accesses; ++i) {
      UNROLL for (int k = 1; k <= INPUTS; ++k) {
        jump[i].of[k] = left[i] < VECTOR_LENGTH ? jump[i].of[k] - at[i].of[k] - left[i] * row->stride[k] : 0;
      }
    }
  }

  UNROLL for (int k = 0; k < INPUTS; ++k) {
    UNROLL for (int i = 0; i < accesses; ++i) {
      if (!held->live[i]) continue;
      held->input[k][i] = load_broken_vector(inputs[k] + (i64)(i32)at[i].of[k + 1] * input_bytes(k),
                                             ends ? 0 : (i32)row->stride[k + 1], left[i],
                                             (i32)jump[i].of[k + 1], input_bytes(k), VECTOR_LENGTH);
    }
  }
}

// A thread's way through a tile: `along` the axis that the vectors follow, and `over` the other.
typedef struct {
  u32 along, over;
  u32 along_step, over_step;  // from one access to the next
} route;

// A thread moves over the tile, unless that has fewer lines than the thread has accesses.
FUNCTION route route_of(const map_arguments* a, u32 fast_axis) {
  const u32 lines = 1u << a->tiled.tiles[1 - fast_axis].side_log2;
  const u32 width_log2 = a->tiled.tiles[fast_axis].side_log2 - (lines < ACCESSES ? ACCESSES_LOG2 : 0);
  const u32 element = thread_index() * VECTOR_LENGTH;
  const route found = {element & ((1u << width_log2) - 1), element >> width_log2,
                       lines < ACCESSES ? 1u << width_log2 : 0, lines / ACCESSES};
  return found;
}

// A tile in shared memory lies as in the input. A vector of padding after each VECTOR_LENGTH rows spreads a
// column over the banks.
FUNCTION __local u8* transposed_element(const map_arguments* a, __local u8* shared, const int k, u32 x,
                                        u32 y) {
  return shared + a->tiled.transposed_at[k] +
         ((x << a->tiled.tiles[1].side_log2) + x / VECTOR_LENGTH * VECTOR_LENGTH + y) * input_bytes(k);
}

// A block takes a tile of axes 0 and 1, whose extents are whole vectors, and reads each input along its own
// fast axis.
FUNCTION void load_wide_tile(const map_arguments* a, __local u8* shared, __global const u8* const* inputs,
                             holdings* held) {
  const short_axis* axis = a->axis;
  const u32 strip = quotient(block_index(), a->tiled.tiles[0].by_count);
  u32 plane = quotient(strip, a->tiled.tiles[1].by_count);
  const u32 x = (block_index() - strip * a->tiled.tiles[0].count) << a->tiled.tiles[0].side_log2;
  const u32 y = (strip - plane * a->tiled.tiles[1].count) << a->tiled.tiles[1].side_log2;
  const u32 room_x = axis[0].extent - x, room_y = axis[1].extent - y;
  short_offsets corner;
  locate_all(a, 2, &plane, &corner, 1);

  // Load every operand's part of the tile before anything waits.
  UNROLL for (int k = 0; k <= INPUTS; ++k) {
    const u32 fast = k > 0 && a->tiled.transposed_at[k - 1] != NOT_TRANSPOSED;
    const u32 origin = corner.of[k] + x * axis[0].stride[k] + y * axis[1].stride[k];
    const u32 stride_along = axis[fast].stride[k], stride_over = axis[1 - fast].stride[k];
    const u32 room_along = fast ? room_y : room_x, room_over = fast ? room_x : room_y;
    const route way = route_of(a, fast);
    const u32 first = origin + way.along * stride_along + way.over * stride_over;
    const u32 step = way.along_step * stride_along + way.over_step * stride_over;
    const bool inside = way.along < room_along && way.over < room_over;
    const u32 room = !inside ? 0 : way.along_step != 0 ? room_along - way.along : room_over - way.over;
    UNROLL for (int i = 0; i < ACCESSES; ++i) {
      const bool live = i * (way.along_step + way.over_step) < room;
      const i32 offset = (i32)(first + i * step);
      if (k == 0) {
        held->live[i] = live;
        held->out_offset[i] = offset;
      } else if (live) {
        held->input[k - 1][i] = load_vector(inputs[k - 1] + (i64)offset * input_bytes(k - 1),
                                            (i32)stride_along, input_bytes(k - 1), VECTOR_LENGTH);
      }
    }
  }

  // Transpose the inputs that need it: their vectors go in along axis 1 and come out along axis 0.
  UNROLL for (int k = 0; k < INPUTS; ++k) {
    if (a->tiled.transposed_at[k] == NOT_TRANSPOSED) continue;
    route at = route_of(a, 1);
    UNROLL for (int i = 0; i < ACCESSES; ++i, at.along += at.along_step, at.over += at.over_step) {
      store_shared_pack(transposed_element(a, shared, k, at.over, at.along), held->input[k][i],
                        VECTOR_LENGTH * input_bytes(k));
    }
  }
  block_barrier();
  UNROLL for (int k = 0; k < INPUTS; ++k) {
    if (a->tiled.transposed_at[k] == NOT_TRANSPOSED) continue;
    route at = route_of(a, 0);
    UNROLL for (int i = 0; i < ACCESSES; ++i, at.along += at.along_step, at.over += at.over_step) {
      __local const u8* first = transposed_element(a, shared, k, at.along, at.over);
      held->input[k][i] = pack_of(0);
      UNROLL for (int j = 0; j < VECTOR_LENGTH; ++j) {
        const pack element =
            load_shared_pack(first + (j * input_bytes(k) << a->tiled.tiles[1].side_log2), input_bytes(k));
        append_element(&held->input[k][i], j, element, input_bytes(k), VECTOR_LENGTH);
      }
    }
  }
}

// Operand k's offsets, from `origin`, of the places `first`, `first + step` and so on along a side of `axes`
// axes.
FUNCTION void locate_on_side(const short_axis* axis, u32 axes, const int k, u32 origin, u32 first, u32 step,
                             u32* at, const int count) {
  const u32 stride = axis[0].stride[k];
  UNROLL for (int i = 0; i < count; ++i) at[i] = origin + (first + i * step) * stride;
  if (axes == 1) return;

  // Where an axis starts again, the offset jumps.
  const u32 jump = axis[1].stride[k] - axis[0].extent * stride;
  const u32 far_jump = axes > 2 ? axis[2].stride[k] - axis[1].extent * axis[1].stride[k] : 0;
  UNROLL for (int i = 0; i < count; ++i) {
    const u32 row = quotient(first + i * step, axis[0].by_extent);
    at[i] += row * jump + quotient(row, axis[1].by_extent) * far_jump;
  }
}

// A thread's first place in a narrow tile, and its step to the next.
typedef struct {
  u32 x, y;
  u32 moving_side, step;
  u32 room;  // Access i lies within the tile and the array if i * step is less than this.
} walk;

// For an operand that runs along `side`, in the tile that starts at (x, y).
FUNCTION walk walk_of(const tiling* t, const int side, u32 x, u32 y) {
  const thread_grid* grid = &t->grids[side];
  const u32 over = quotient(thread_index(), grid->by_neighbours);
  const u32 along = thread_index() - over * grid->threads[side];
  walk found;
  found.x = side == 0 ? along : over;
  found.y = side == 0 ? over : along;
  found.moving_side = grid->moving_side;
  found.step = grid->moving_side ? grid->threads[1] : grid->threads[0];
  const u32 end_x = min(t->tiles[0].length, t->tiles[0].extent - x);
  const u32 end_y = min(t->tiles[1].length, t->tiles[1].extent - y);
  const bool inside = over < grid->threads[1 - side] && found.x < end_x && found.y < end_y;
  found.room = !inside ? 0 : grid->moving_side ? end_y - found.y : end_x - found.x;
  return found;
}

// Operand k's offsets along a walk through the tile that starts at (x, y) of the plane at `origin`.
FUNCTION void locate_walk(const map_arguments* a, const int k, u32 origin, u32 x, u32 y, walk way, u32* at) {
  const u32 moving = way.moving_side, fixed = 1 - moving;
  const tile_side* side = a->tiled.tiles;
  locate_on_side(a->axis + fixed * side[0].axes, side[fixed].axes, k, origin, moving ? x + way.x : y + way.y,
                 0, &origin, 1);
  locate_on_side(a->axis + moving * side[0].axes, side[moving].axes, k, origin,
                 moving ? y + way.y : x + way.x, way.step, at, ACCESSES);
}

// Where access i of a walk finds input k in shared memory.
FUNCTION __local u8* element_on_walk(const tiling* t, __local u8* shared, const int k, walk way,
                                     const int i) {
  const u32 step = way.moving_side ? way.step : way.step * t->pitch;
  return shared + t->transposed_at[k] + (way.x * t->pitch + way.y + i * step) * input_bytes(k);
}

// A block takes a tile of any size, and reads each input along its own side.
FUNCTION void load_narrow_tile(const map_arguments* a, __local u8* shared, __global const u8* const* inputs,
                               holdings* held) {
  const tiling* t = &a->tiled;
  const u32 strip = quotient(block_index(), t->tiles[0].by_count);
  u32 plane = quotient(strip, t->tiles[1].by_count);
  const u32 x = (block_index() - strip * t->tiles[0].count) * t->tiles[0].length;
  const u32 y = (strip - plane * t->tiles[1].count) * t->tiles[1].length;
  short_offsets corner;
  locate_all(a, t->tiles[0].axes + t->tiles[1].axes, &plane, &corner, 1);
  const walk straight = walk_of(t, 0, x, y), turned = walk_of(t, 1, x, y);

  // Load every input's part of the tile before anything waits.
  u32 at[ACCESSES];
  UNROLL for (int k = 0; k < INPUTS; ++k) {
    const bool transposed = t->transposed_at[k] != NOT_TRANSPOSED;
    const walk way = {transposed ? turned.x : straight.x, transposed ? turned.y : straight.y,
                      transposed ? turned.moving_side : straight.moving_side,
                      transposed ? turned.step : straight.step, transposed ? turned.room : straight.room};
    locate_walk(a, k + 1, corner.of[k + 1], x, y, way, at);
    UNROLL for (int i = 0; i < ACCESSES; ++i) {
      __global const u8* from = inputs[k] + (i64)(i32)at[i] * input_bytes(k);
      if (i * way.step < way.room) held->input[k][i] = load_pack(from, input_bytes(k));
    }
  }
  locate_walk(a, 0, corner.of[0], x, y, straight, at);
  UNROLL for (int i = 0; i < ACCESSES; ++i) {
    held->live[i] = i * straight.step < straight.room;
    held->out_offset[i] = (i32)at[i];
  }

  // Transpose the inputs that need it. Shared memory has room for the whole of each walk.
  UNROLL for (int k = 0; k < INPUTS; ++k) {
    if (t->transposed_at[k] == NOT_TRANSPOSED || turned.room == 0) continue;
    UNROLL for (int i = 0; i < ACCESSES; ++i) {
      store_shared_pack(element_on_walk(t, shared, k, turned, i), held->input[k][i], input_bytes(k));
    }
  }
  block_barrier();
  UNROLL for (int k = 0; k < INPUTS; ++k) {
    if (t->transposed_at[k] == NOT_TRANSPOSED || straight.room == 0) continue;
    UNROLL for (int i = 0; i < ACCESSES; ++i) {
      held->input[k][i] = load_shared_pack(element_on_walk(t, shared, k, straight, i), input_bytes(k));
    }
  }
}

FUNCTION pack apply_to_vector(const map_arguments* a, const int operation, const holdings* held,
                              const int i) {
  pack results = pack_of(0);
  if (WIDE && operation < LIMB_OPERATIONS) {
    UNROLL for (int j = 0; j < 4; ++j) {
      results.limb[j] = apply(a, operation, pack_of(held->input[0][i].limb[j]),
                              pack_of(held->input[1][i].limb[j]), pack_of(held->input[2][i].limb[j]))
                            .limb[0];
    }
    return results;
  }
  UNROLL for (int j = 0; j < VECTOR_LENGTH; ++j) {
    const pack result = apply(a, operation, element_at(held->input[0][i], j, A_BYTES, VECTOR_LENGTH),
                              element_at(held->input[1][i], j, B_BYTES, VECTOR_LENGTH),
                              element_at(held->input[2][i], j, C_BYTES, VECTOR_LENGTH));
    append_element(&results, j, result, OUT_BYTES, VECTOR_LENGTH);
  }
  return results;
}

// In place, each element is read and written by one thread, and all of its loads come before its stores.
FUNCTION void map_accesses(const map_arguments* a, map_buffers buffers, __local u8* shared,
                           const int accesses) {
  __global const u8* const inputs[MAP_INPUTS] = {buffers.a, buffers.b, buffers.c};
  holdings held;
  UNROLL for (int k = 0; k < MAP_INPUTS; ++k) {
    UNROLL for (int i = 0; i < ACCESSES; ++i) held.input[k][i] = pack_of(0);
  }
  if (TILED && WIDE) {
    load_wide_tile(a, shared, inputs, &held);
  } else if (TILED) {
    load_narrow_tile(a, shared, inputs, &held);
  } else {
    load_flat(a, inputs, &held, accesses);
  }

  // Unrolling the outer loop makes `operation` a constant inside, so a thread branches on it only once.
  UNROLL for (int operation = 0; operation < OPERATIONS; ++operation) {
    if (OPERATIONS > 1 && (u32)operation != a->operation) continue;
    UNROLL for (int i = 0; i < accesses; ++i) {
      if (!held.live[i]) continue;
      __global u8* to = buffers.out + (i64)held.out_offset[i] * OUT_BYTES;
      const pack results = apply_to_vector(a, operation, &held, i);
      if (i == 0 && takes_ends(a)) {
        store_pack(to, results, OUT_BYTES);
      } else {
        store_vector(to, results, OUT_BYTES, VECTOR_LENGTH);
      }
    }
    return;
  }
}

// The number of accesses is a constant in each branch, so a small launch runs none of the others'
// instructions.
FUNCTION void map_elements(const map_arguments* a, map_buffers buffers, __local u8* shared) {
  if (!TILED && a->accesses == 1) {
    map_accesses(a, buffers, shared, 1);
  } else {
    map_accesses(a, buffers, shared, ACCESSES);
  }
}
