// Loads the inputs of an elementwise launch that is TILED, and transposes those that need it; see map.cl.

#pragma parameters WIDE TILED OUT_BYTES A_BYTES B_BYTES C_BYTES

#include "kernels/elementwise/accesses.cl"

typedef struct {
  u32 x, y;  // in tiles
  u32 plane;
  bool exists;
} tile_place;

FUNCTION tile_place place_of_block(const tiling* t) {
  const u32 tile = quotient(block_index(), t->bundles.by_planes);
  const u32 strip = quotient(tile, t->tiles[0].by_count);
  const u32 bundle = quotient(strip, t->tiles[1].by_count);
  const u32 plane = block_index() + (bundle - tile) * t->bundles.planes;
  const tile_place found = {tile - strip * t->tiles[0].count, strip - bundle * t->tiles[1].count, plane,
                            plane < t->bundles.all_planes};
  return found;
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
  tile_place place = place_of_block(&a->tiled);
  const u32 x = place.x << a->tiled.tiles[0].side_log2, y = place.y << a->tiled.tiles[1].side_log2;
  const u32 room_x = place.exists ? axis[0].extent - x : 0, room_y = axis[1].extent - y;
  short_offsets corner;
  locate_all(a->axis, 2, a->rank, &place.plane, &corner, 1);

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
  tile_place place = place_of_block(t);
  const u32 x = place.exists ? place.x * t->tiles[0].length : t->tiles[0].extent;
  const u32 y = place.y * t->tiles[1].length;
  short_offsets corner;
  locate_all(a->axis, t->tiles[0].axes + t->tiles[1].axes, a->rank, &place.plane, &corner, 1);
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
