#pragma once

// Plans a reduction on the engine of kernels/reduce/fold.cl. Each pass shortens one axis.

#include "common/reduce/work_split.hpp"
#include "generated/fold_buffers.hpp"
#include "kernels/reduce/fold.h"

namespace lanesort::detail {

// Its parameters are WIDE, BYTES, and BFLOAT or INTEGER_KIND.
using fold_kernel = kernel<fold_arguments, fold_buffers>;

struct fold_pass {
  const fold_kernel* source;
  dtype type;       // that it computes on
  i64 input_bytes;  // of an element of its source
};

struct fold_operation {
  fold_pass first;
  fold_pass later;            // reads the summaries of the pass before
  u32 writes;                 // in the last pass
  split_number epsilon = {};  // for WRITE_STANDARD
};

// Reduces the axes of `shape` on which operand 1, the destination, has stride 0. Operand 0 is the source. The
// order of the arithmetic depends on the extents and strides, but on no address.
void plan_fold(plan& out, const fold_operation& work, layout shape, region source, region destination);

}  // namespace lanesort::detail
