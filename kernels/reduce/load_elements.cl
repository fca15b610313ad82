// The `load_input` of fold.cl, for the passes that read the caller's elements.

#pragma parameters BYTES VECTOR_LENGTH

#include "kernels/base/hints.cl"
#include "kernels/base/packs.cl"
#include "kernels/reduce/fold.h"

typedef pack fold_input;

FUNCTION fold_input load_input(__global const u8* from, const int how, bool is_live) {
  if (how == LOAD_ALIGNED) return load_pack(from, BYTES * VECTOR_LENGTH);
  if (how == LOAD_USUAL || BYTES >= 4) return load_vector(from, 1, BYTES, VECTOR_LENGTH);
  pack loaded = load_unaligned(from, BYTES);
  // The compiler would turn a choice into a branch around the loads.
  const u32 mask = afresh(is_live ? ~0u : 0u);
  UNROLL for (int i = 0; i < 4; ++i) loaded.limb[i] &= mask;
  return loaded;
}
