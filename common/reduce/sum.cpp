#include <lanesort/arithmetic.hpp>

#include <numeric>
#include <utility>

#include "common/elementwise/copy.hpp"
#include "common/elementwise/integers.hpp"
#include "common/elementwise/narrow_tiles.hpp"
#include "common/elementwise/operations.hpp"
#include "common/elementwise/reals.hpp"
#include "common/layout/layout.hpp"
#include "common/layout/output_shapes.hpp"
#include "common/reduce/kernels.hpp"
#include "common/reduce/short_sum.hpp"
#include "common/reduce/tuning.hpp"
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

// The sign makes no difference to a sum that does not widen.
dtype type_of_terms(dtype type) { return type == dtype::int64 ? dtype::uint64 : type; }

fold_operation summing(dtype type) {
  if (!is_float(type)) {
    return {.first = {&integer_sum_kernel, type, size_of(type)},
            .later = {&integer_sum_kernel, dtype::uint64, 8},
            .writes = WRITE_SUMMARY};
  }
  const dtype real = real_type_of(type);
  return {.first = {&sum_kernel, type, size_of(type)},
          .later = {&sum_kernel, real, size_of(real)},
          .writes = type == real             ? WRITE_SUMMARY
                    : type == dtype::float16 ? WRITE_HALF
                                             : WRITE_BFLOAT16};
}

void plan_sum_of_layout(plan& launches, const layout& shape, const any_view& x, const any_view& out) {
  const dtype type = type_of_terms(x.dtype());
  const region source = x.empty() ? region{} : region_of(x);
  if (!try_short_sum(launches, type, shape, source, region_of(out)))
    plan_fold(launches, summing(type), shape, source, region_of(out));
}

// Threads follow the source's memory. This says whether a warp would then write its sums in a dozen pieces or
// more, each of which fills a small part of a sector.
bool scatters_sums(const layout& shape) {
  u64 pieces = 1;
  for (const layout_axis& axis : std::span(shape.axis, shape.rank)) {
    if (is_reduced(axis)) continue;
    if (std::abs(axis.stride[1]) <= 2) return pieces >= 12;
    pieces *= axis.extent;
  }
  return false;
}

// Scratch of the shape and type of `out`, whose axes lie in memory in the order of those of `x`.
any_view scratch_in_order_of(plan& launches, const any_view& x, const any_view& out) {
  std::array<int, max_rank> axes{};
  const std::span order(axes.data(), static_cast<std::size_t>(x.rank()));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int axis) { return std::pair(std::abs(x.strides()[axis]), -axis); });
  dims strides = out.shape();
  i64 next = 1;
  for (const int axis : order) strides[axis] = std::exchange(next, next * out.shape()[axis]);
  return launches.scratch_view(out.dtype(), {next}).as_strided(out.shape(), strides);
}

void plan_distinct_sums(plan& launches, const any_view& x, const any_view& out) {
  const layout shape = layout_of_sum(x, out);
  if (out.size() < reduce_tunings[launches.device.row].least_staged_sums || !scatters_sums(shape))
    return plan_sum_of_layout(launches, shape, x, out);
  const any_view staged = scratch_in_order_of(launches, x, out);
  plan_sum_of_layout(launches, layout_of_sum(x, staged), x, staged);
  plan_copy(launches, staged, out);
}

// The elementwise engine moves vectors and transposes. It gains by neither where the input has gaps along the
// output's rows, or wide ones along its own, and would then gather each term apart.
bool suits_sum_of_few(const any_view& x, const any_view& out) {
  if (!is_float(x.dtype()) || x.empty() || x.size() / out.size() > MAP_INPUTS) return false;
  const layout kept = collapse(out.shape(), {&out.strides(), &x.strides()});
  const u32 densest = densest_axis(kept, 1);
  const auto step = static_cast<u64>(std::abs(kept.axis[densest].stride[1]));
  return densest == 0 ? step <= 1 : step * static_cast<u64>(size_of(x.dtype())) < sector_bytes;
}

// A view with the shape of `x` or of `out`, less the lanes that a broadcast of `x` repeats.
any_view without_repeats(any_view view, const any_view& x, const any_view& out) {
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (x.strides()[axis] == 0 && out.shape()[axis] > 1) view = view.slice(axis, 0, 1);
  }
  return view;
}

void plan_sum(plan& launches, const any_view& x, const any_view& out) {
  if (suits_sum_of_few(x, out)) return plan_sum_of_few(launches, x, out);
  const any_view distinct = without_repeats(x, x, out);
  if (x.size() - distinct.size() < reduce_tunings[launches.device.row].least_repeated_terms)
    return plan_distinct_sums(launches, x, out);
  const any_view sums = launches.scratch_view(out.dtype(), without_repeats(out, x, out).shape());
  plan_distinct_sums(launches, distinct, sums);
  plan_copy(launches, sums.broadcast_to(out.shape()), out);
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

    execute(checked, [&](plan& launches) {
      check_can_compute(launches.device, x.dtype());
      plan_sum(launches, x, out);
    });
  });
}

}  // namespace lanesort
