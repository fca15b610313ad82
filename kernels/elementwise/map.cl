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
FUNCTION void locate_all(const layout* shape, u32 first, u32* index, short_offsets* at, const int count) {
  UNROLL for (int i = 0; i < count; ++i) { UNROLL for (int k = 0; k <= INPUTS; ++k) at[i].of[k] = 0; }
  u32 d = first;
  ROLLED for (; d + 1 < shape->rank; ++d) {
    UNROLL for (int i = 0; i < count; ++i) {
      const u32 rest = quotient(index[i], shape->axis[d].by_extent);
      const u32 along = index[i] - rest * (u32)shape->axis[d].extent;
      UNROLL for (int k = 0; k <= INPUTS; ++k) at[i].of[k] += along * (u32)shape->axis[d].stride[k];
      index[i] = rest;
    }
  }
  UNROLL for (int i = 0; i < count; ++i) {
    UNROLL for (int k = 0; k <= INPUTS; ++k) at[i].of[k] += index[i] * (u32)shape->axis[d].stride[k];
  }
}

// The last block of a ragged launch takes the elements before the first vector and after the last, one to a
// thread.
FUNCTION bool takes_ends(const map_arguments* a) {
  return WIDE && !TILED && a->count != a->end - a->begin && block_index() + 1 == grid_blocks();
}

// Vectors follow one another through the index space. One may run over the end of a row, where the output is
// dense and an input may jump; a row is at least a vector long.
FUNCTION void load_flat(const map_arguments* a, __global const u8* const* inputs, holdings* held) {
  const layout_axis* row = &a->shape.axis[0];
  const bool ends = takes_ends(a);
  u32 index[ACCESSES], rest[ACCESSES];
  UNROLL for (int i = 0; i < ACCESSES; ++i) {
    index[i] = a->begin + ((block_index() * ACCESSES + i) * block_threads() + thread_index()) * VECTOR_LENGTH;
    if (ends)
      index[i] = i != 0 ? a->count : thread_index() + (thread_index() < a->begin ? 0 : a->end - a->begin);
    rest[i] = index[i];
  }
  short_offsets at[ACCESSES];
  locate_all(&a->shape, 0, rest, at, ACCESSES);

  u32 left[ACCESSES];
  short_offsets jump[ACCESSES];
  UNROLL for (int i = 0; i < ACCESSES; ++i) {
    held->live[i] = index[i] < (ends ? a->count : a->end);
    held->out_offset[i] = (i32)at[i].of[0];
    left[i] = VECTOR_LENGTH;
    UNROLL for (int k = 1; k <= INPUTS; ++k) jump[i].of[k] = 0;
  }
  if (WIDE && a->crosses_rows && !ends) {
    UNROLL for (int i = 0; i < ACCESSES; ++i) {
      rest[i] = (quotient(index[i], row->by_extent) + 1) * (u32)row->extent;
      left[i] = rest[i] - index[i];
    }
    locate_all(&a->shape, 0, rest, jump, ACCESSES);
    UNROLL for (int i = 0; i < ACCESSES; ++i) {
      UNROLL for (int k = 1; k <= INPUTS; ++k) {
        jump[i].of[k] =
            left[i] < VECTOR_LENGTH ? jump[i].of[k] - at[i].of[k] - left[i] * (u32)row->stride[k] : 0;
      }
    }
  }

  UNROLL for (int k = 0; k < INPUTS; ++k) {
    UNROLL for (int i = 0; i < ACCESSES; ++i) {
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
  const u32 lines = 1u << a->tiles[1 - fast_axis].side_log2;
  const u32 width_log2 = a->tiles[fast_axis].side_log2 - (lines < ACCESSES ? ACCESSES_LOG2 : 0);
  const u32 element = thread_index() * VECTOR_LENGTH;
  const route found = {element & ((1u << width_log2) - 1), element >> width_log2,
                       lines < ACCESSES ? 1u << width_log2 : 0, lines / ACCESSES};
  return found;
}

// A tile in shared memory lies as in the input. A vector of padding after each VECTOR_LENGTH rows spreads a
// column over the banks.
FUNCTION __local u8* transposed_element(const map_arguments* a, __local u8* shared, const int k, u32 x,
                                        u32 y) {
  return shared + a->transposed_at[k] +
         ((x << a->tiles[1].side_log2) + x / VECTOR_LENGTH * VECTOR_LENGTH + y) * input_bytes(k);
}

// A block takes a tile of axes 0 and 1, whose extents are whole vectors, and reads each input along its own
// fast axis.
FUNCTION void load_tiled(const map_arguments* a, __local u8* shared, __global const u8* const* inputs,
                         holdings* held) {
  const layout_axis* axis = a->shape.axis;
  const u32 strip = quotient(block_index(), a->tiles[0].by_count);
  u32 plane = quotient(strip, a->tiles[1].by_count);
  const u32 x = (block_index() - strip * a->tiles[0].count) << a->tiles[0].side_log2;
  const u32 y = (strip - plane * a->tiles[1].count) << a->tiles[1].side_log2;
  const u32 room_x = (u32)axis[0].extent - x, room_y = (u32)axis[1].extent - y;
  short_offsets corner;
  locate_all(&a->shape, 2, &plane, &corner, 1);

  // Load every operand's part of the tile before anything waits.
  UNROLL for (int k = 0; k <= INPUTS; ++k) {
    const u32 fast = k > 0 && a->transposed_at[k - 1] != NOT_TRANSPOSED;
    const u32 origin = corner.of[k] + x * (u32)axis[0].stride[k] + y * (u32)axis[1].stride[k];
    const u32 stride_along = (u32)axis[fast].stride[k], stride_over = (u32)axis[1 - fast].stride[k];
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
    if (a->transposed_at[k] == NOT_TRANSPOSED) continue;
    route at = route_of(a, 1);
    UNROLL for (int i = 0; i < ACCESSES; ++i, at.along += at.along_step, at.over += at.over_step) {
      store_shared_pack(transposed_element(a, shared, k, at.over, at.along), held->input[k][i],
                        VECTOR_LENGTH * input_bytes(k));
    }
  }
  block_barrier();
  UNROLL for (int k = 0; k < INPUTS; ++k) {
    if (a->transposed_at[k] == NOT_TRANSPOSED) continue;
    route at = route_of(a, 0);
    UNROLL for (int i = 0; i < ACCESSES; ++i, at.along += at.along_step, at.over += at.over_step) {
      __local const u8* first = transposed_element(a, shared, k, at.along, at.over);
      held->input[k][i] = pack_of(0);
      UNROLL for (int j = 0; j < VECTOR_LENGTH; ++j) {
        const pack element =
            load_shared_pack(first + (j * input_bytes(k) << a->tiles[1].side_log2), input_bytes(k));
        append_element(&held->input[k][i], j, element, input_bytes(k), VECTOR_LENGTH);
      }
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
FUNCTION void map_elements(const map_arguments* a, map_buffers buffers, __local u8* shared) {
  __global const u8* const inputs[MAP_INPUTS] = {buffers.a, buffers.b, buffers.c};
  holdings held;
  UNROLL for (int k = 0; k < MAP_INPUTS; ++k) {
    UNROLL for (int i = 0; i < ACCESSES; ++i) held.input[k][i] = pack_of(0);
  }
  if (TILED) {
    load_tiled(a, shared, inputs, &held);
  } else {
    load_flat(a, inputs, &held);
  }

  // Unrolling the outer loop makes `operation` a constant inside, so a thread branches on it only once.
  UNROLL for (int operation = 0; operation < OPERATIONS; ++operation) {
    if (OPERATIONS > 1 && (u32)operation != a->operation) continue;
    UNROLL for (int i = 0; i < ACCESSES; ++i) {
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
