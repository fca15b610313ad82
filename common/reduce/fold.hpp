#pragma once

// Plans a reduction on the engine of kernels/reduce/fold.cl. Each pass shortens one axis.

#include "common/elementwise/integers.hpp"
#include "common/reduce/work_split.hpp"
#include "generated/fold_buffers.hpp"
#include "kernels/reduce/fold.h"

namespace lanesort::detail {

// Its parameters are WIDE, BYTES, and BFLOAT or INTEGER_KIND.
using fold_kernel = kernel<fold_arguments, fold_buffers>;

// The last of those.
constexpr int number_kind_of(dtype type) {
  return is_float(type) ? int{type == dtype::bfloat16} : integer_kind_of(type);
}

inline bool is_reduced(const layout_axis& axis) { return axis.stride[1] == 0; }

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
