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

#include "kernels/elementwise/flat.cl"
#include "kernels/elementwise/tiles.cl"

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
                           const int accesses, const bool broken) {
  __global const u8* const inputs[MAP_INPUTS] = {buffers.a, buffers.b, buffers.c};
  holdings held;
  UNROLL for (int k = 0; k < MAP_INPUTS; ++k) {
    UNROLL for (int i = 0; i < ACCESSES; ++i) held.input[k][i] = pack_of(0);
  }
  if (TILED && WIDE) {
    load_wide_tile(a, shared, inputs, &held);
  } else if (TILED) {
    load_narrow_tile(a, shared, inputs, &held);
  } else if (broken) {
    load_broken(a, inputs, &held, accesses);
  } else {
    load_flat(a, inputs, &held, accesses);
  }

  // Unrolling the outer loop makes `operation` a constant inside, so a thread branches on it only once. A
  // `break` would move the body out of the loop, and each element would then branch.
  pack* results = held.input[0];
  UNROLL for (int operation = 0; operation < OPERATIONS; ++operation) {
    if (OPERATIONS > 1 && (u32)operation != a->operation) continue;
    UNROLL for (int i = 0; i < accesses; ++i) {
      if (held.live[i]) results[i] = apply_to_vector(a, operation, &held, i);
    }
  }

  UNROLL for (int i = 0; i < accesses; ++i) {
    if (!held.live[i]) continue;
    __global u8* to = buffers.out + (i64)held.out_offset[i] * OUT_BYTES;
    if (broken && i == 0 && takes_ends(a)) {
      store_pack(to, results[i], OUT_BYTES);
    } else if (broken || TILED) {
      store_vector(to, results[i], OUT_BYTES, VECTOR_LENGTH);
    } else {
      store_pack(to, results[i], OUT_BYTES * VECTOR_LENGTH);
    }
  }
}

// Each branch is code of its own, so a small launch runs none of the others' instructions.
FUNCTION void map_elements(const map_arguments* a, map_buffers buffers, __local u8* shared) {
  const bool broken = WIDE && !TILED && !moves_whole_vectors(a, buffers), single = !TILED && a->accesses == 1;
  if (!broken && single) {
    map_accesses(a, buffers, shared, 1, false);
  } else if (!broken) {
    map_accesses(a, buffers, shared, ACCESSES, false);
  } else if (single) {
    map_accesses(a, buffers, shared, 1, true);
  } else {
    map_accesses(a, buffers, shared, ACCESSES, true);
  }
}
