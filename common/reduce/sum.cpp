#include <lanesort/arithmetic.hpp>

#include "common/elementwise/integers.hpp"
#include "common/elementwise/operations.hpp"
#include "common/elementwise/reals.hpp"
#include "common/layout/layout.hpp"
#include "common/layout/output_shapes.hpp"
#include "common/reduce/kernels.hpp"
#include "common/runtime/execute.hpp"

namespace lanesort {

using namespace detail;

namespace {

// The sum of nothing is that of one empty axis.
layout layout_of_sum(const any_view& x, const any_view& out) {
  if (x.empty()) {
    layout shape = collapse(out.shape(), {nullptr, &out.strides()});
    shape.axis[shape.rank++] = {};
    return shape;
  }
  const any_view spread = broadcast("out", out, x.shape());
  return collapse(x.shape(), {&x.strides(), &spread.strides()});
}

fold_operation summing(dtype type) {
  if (!is_float(type)) {
    // The sign makes no difference to a sum that does not widen.
    const fold_pass widest{&integer_sum_kernel, dtype::uint64, 8};
    return {.first = size_of(type) == 8 ? widest : fold_pass{&integer_sum_kernel, type, size_of(type)},
            .later = widest,
            .writes = WRITE_SUMMARY};
  }
  const dtype real = real_type_of(type);
  return {.first = {&sum_kernel, type, size_of(type)},
          .later = {&sum_kernel, real, size_of(real)},
          .writes = type == real             ? WRITE_SUMMARY
                    : type == dtype::float16 ? WRITE_HALF
                                             : WRITE_BFLOAT16};
}

}  // namespace

void sum(const queue& q, const any_view& x, const any_view& out, const sum_options& options) {
  named("sum", [&] {
    check_sum_types({"x", &x}, {"out", &out});
    const dims wanted = reduced_shape(x.shape(), options.axis);
    require(out.shape() == wanted, "out has shape ", out.shape(), ", but the sum of x, of shape ", x.shape(),
            ", has ", wanted);
    const checked_call checked(q, {{"x", &x}}, {{"out", &out, {&x}}});
    if (out.empty()) return;

    const layout shape = layout_of_sum(x, out);
    execute(checked, [&](plan& launches) {
      check_can_compute(launches.device, x.dtype());
      if (is_float(x.dtype()) && !x.empty() && x.size() / out.size() <= MAP_INPUTS)
        return plan_sum_of_few(launches, x, out);
      plan_fold(launches, summing(x.dtype()), shape, x.empty() ? region{} : region_of(x), region_of(out));
    });
  });
}

}  // namespace lanesort
