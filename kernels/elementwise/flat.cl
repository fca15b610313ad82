// Loads the inputs of an elementwise launch that is not TILED; see map.cl.

#pragma parameters WIDE TILED OUT_BYTES A_BYTES B_BYTES C_BYTES

#include "kernels/base/hints.cl"
#include "kernels/elementwise/accesses.cl"

// The last block of a ragged launch takes the elements before the first vector and after the last, one to a
// thread.
FUNCTION bool takes_ends(const map_arguments* a) {
  return WIDE && !TILED && a->count != a->end - a->begin && block_index() + 1 == grid_blocks();
}

// Vectors follow one another through the index space. This is where a thread's access i of `accesses` starts.
FUNCTION u32 start_of_access(const map_arguments* a, u32 i, u32 accesses) {
  return a->begin + ((block_index() * accesses + i) * block_threads() + thread_index()) * VECTOR_LENGTH;
}

// Whether each of the block's accesses is one aligned vector, or one element that a vector repeats. The
// planner cannot see where an application's OpenCL buffer starts.
FUNCTION bool moves_whole_vectors(const map_arguments* a, map_buffers buffers) {
  __global const u8* const inputs[MAP_INPUTS] = {buffers.a, buffers.b, buffers.c};
  bool whole = a->whole_vectors && !takes_ends(a) &&
               is_aligned(buffers.out + a->begin * OUT_BYTES, VECTOR_LENGTH * OUT_BYTES);
  UNROLL for (int k = 0; k < INPUTS; ++k) {
    whole &= (a->axis[0].stride[k + 1] == 0) |
             is_aligned(inputs[k] + a->begin * input_bytes(k), VECTOR_LENGTH * input_bytes(k));
  }
  return whole;
}

// For single elements and whole vectors.
FUNCTION void load_flat(const map_arguments* a, __global const u8* const* inputs, holdings* held,
                        const int accesses) {
  u32 index[ACCESSES];
  UNROLL for (int i = 0; i < accesses; ++i) {
    index[i] = start_of_access(a, i, accesses);
    held->live[i] = index[i] < a->end;
  }
  short_offsets at[ACCESSES];
  locate_all(a->axis, 0, a->rank, index, at, accesses);
  UNROLL for (int i = 0; i < accesses; ++i) held->out_offset[i] = (i32)at[i].of[0];

  // Load every input before anything waits.
  pack single[MAP_INPUTS][ACCESSES];
  UNROLL for (int k = 0; k < INPUTS; ++k) {
    const bool repeats = WIDE && a->axis[0].stride[k + 1] == 0;
    UNROLL for (int i = 0; i < accesses; ++i) {
      __global const u8* from = inputs[k] + (i64)(i32)at[i].of[k + 1] * input_bytes(k);
      single[k][i] = pack_of(0);
      if (held->live[i] && repeats) single[k][i] = load_pack(from, input_bytes(k));
      if (held->live[i] && !repeats) held->input[k][i] = load_pack(from, VECTOR_LENGTH * input_bytes(k));
    }
  }
  UNROLL for (int k = 0; k < INPUTS; ++k) {
    if (WIDE && afresh(a->axis[0].stride[k + 1]) == 0) {
      UNROLL for (int i = 0; i < accesses; ++i) held->input[k][i] = repeated(single[k][i], input_bytes(k));
    }
  }
}

// For vectors with any strides. One may run over the end of a row, where the output is dense and an input may
// jump; a row is at least a vector long.
FUNCTION void load_broken(const map_arguments* a, __global const u8* const* inputs, holdings* held,
                          const int accesses) {
  const short_axis* row = &a->axis[0];
  const bool ends = takes_ends(a);
  u32 index[ACCESSES], rest[ACCESSES];
  UNROLL for (int i = 0; i < accesses; ++i) {
    index[i] = start_of_access(a, i, accesses);
    if (ends)
      index[i] = i != 0 ? a->count : thread_index() + (thread_index() < a->begin ? 0 : a->end - a->begin);
    rest[i] = index[i];
  }
  short_offsets at[ACCESSES];
  locate_all(a->axis, 0, a->rank, rest, at, accesses);

  u32 left[ACCESSES];
  short_offsets jump[ACCESSES];
  UNROLL for (int i = 0; i < accesses; ++i) {
    held->live[i] = index[i] < (ends ? a->count : a->end);
    held->out_offset[i] = (i32)at[i].of[0];
    left[i] = VECTOR_LENGTH;
    UNROLL for (int k = 1; k <= INPUTS; ++k) jump[i].of[k] = 0;
  }
  if (a->crosses_rows && !ends) {
    UNROLL for (int i = 0; i < accesses; ++i) {
      rest[i] = (quotient(index[i], row->by_extent) + 1) * row->extent;
      left[i] = rest[i] - index[i];
    }
    locate_all(a->axis, 0, a->rank, rest, jump, accesses);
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
