// The public calls on segments and masks: each checks its operands and hands them to its planner.

#include <limits>

#include "common/elementwise/integers.hpp"
#include "common/elementwise/reals.hpp"
#include "common/layout/shapes.hpp"
#include "common/order/key_order.hpp"
#include "common/runtime/execute.hpp"
#include "common/segments/segments.hpp"
#include "common/select/top_k.hpp"
#include "common/sort/offsets.hpp"

namespace lanesort {

using namespace detail;

namespace {

// The shape of `x` with this extent on axis 0.
dims with_rows(const any_view& x, i64 rows) {
  require(x.rank() > 0, "x has rank 0, but needs an axis of rows");
  dims shape = x.shape();
  shape[0] = rows;
  return shape;
}

void check_reduced_types(const input& x, const input& out, reduce_op op) {
  require(op >= reduce_op::sum && op <= reduce_op::max, "the operation ", static_cast<int>(op),
          " is unknown");
  if (op == reduce_op::sum) return check_sum_types(x, out);
  require(op != reduce_op::mean || is_float(x.view->dtype()), "x has type ", x.view->dtype(),
          ", but a mean takes floats");
  check_is_key(x);
  check_same_type(x, out);
}

}  // namespace

void segmented_reduce(const queue& q, const any_view& x, const any_view& offsets, const any_view& out,
                      const segmented_reduce_options& options) {
  named("segmented_reduce", [&] {
    check_reduced_types({"x", &x}, {"out", &out}, options.op);
    check_offsets(offsets);
    const dims wanted = with_rows(x, offsets.size() - 1);
    require(out.shape() == wanted, "out has shape ", out.shape(), ", but x of shape ", x.shape(),
            " and offsets of shape ", offsets.shape(), " give ", wanted);
    const checked_call checked(q, {{"x", &x}, {"offsets", &offsets}}, {{"out", &out}});
    if (out.empty()) return;
    execute(checked, [&](plan& launches) {
      if (options.op == reduce_op::sum || options.op == reduce_op::mean)
        check_can_compute(launches.device, x.dtype());
      plan_segmented_reduce(launches, x, plan_signed_offsets(launches, offsets), out, options.op);
    });
  });
}

void segmented_top_k(const queue& q, const any_view& keys, const any_view& offsets, const any_view& keys_out,
                     const any_view& indices_out, const top_k_options& options) {
  named("segmented_top_k", [&] {
    const input valid{"valid", options.valid ? &*options.valid : nullptr};
    check_is_key({"keys", &keys});
    require(keys.rank() == 1, "keys must have rank 1, but has shape ", keys.shape());
    checked_axes(options.axis, 1);
    make_key_order(keys.dtype(), options.largest, options.nans, ties::by_position);
    require(!options.lengths, "it takes no lengths, as the offsets give them");
    check_offsets(offsets);
    require(keys_out.rank() == 2 && keys_out.shape()[0] == offsets.size() - 1, "keys_out has shape ",
            keys_out.shape(), ", but offsets of shape ", offsets.shape(), " need [", offsets.size() - 1,
            ", k]");
    check_same_type({"keys", &keys}, {"keys_out", &keys_out});
    check_same_shape({"keys_out", &keys_out}, {"indices_out", &indices_out});
    check_indices({"indices_out", &indices_out}, keys.size());
    if (valid.view != nullptr) check_mask(valid, {"keys", &keys});
    const checked_call checked(q, {{"keys", &keys}, {"offsets", &offsets}, valid},
                               {{"keys_out", &keys_out}, {"indices_out", &indices_out}});
    if (keys_out.empty()) return;
    execute(checked, [&](plan& launches) {
      plan_segmented_top_k(launches, {keys, plan_signed_offsets(launches, offsets), keys_out, indices_out},
                           options);
    });
  });
}

void compact(const queue& q, const any_view& x, const any_view& keep, const any_view& out,
             const any_view& count_out) {
  named("compact", [&] {
    require(out.shape() == with_rows(x, out.rank() > 0 ? out.shape()[0] : 0), "out has shape ", out.shape(),
            ", but x has ", x.shape(), "; they may differ only on axis 0");
    check_same_type({"x", &x}, {"out", &out});
    require(keep.dtype() == dtype::boolean, "keep has type ", keep.dtype(), ", but a mask of x must be bool");
    require(keep.shape() == dims(x.shape()[0]), "keep has shape ", keep.shape(),
            ", but needs one entry for each row of x, of shape ", x.shape());
    require(count_out.size() == 1, "count_out has shape ", count_out.shape(), ", but must hold one element");
    require(count_out.dtype() == dtype::int32 || count_out.dtype() == dtype::int64, "count_out has type ",
            count_out.dtype(), ", but must be int32 or int64");
    require(count_out.dtype() == dtype::int64 || keep.size() <= std::numeric_limits<i32>::max(),
            "count_out is int32, which cannot count the ", keep.size(), " rows of x; use int64");
    const checked_call checked(q, {{"x", &x}, {"keep", &keep}}, {{"out", &out}, {"count_out", &count_out}});
    execute(checked, [&](plan& launches) { plan_compact(launches, x, keep, out, count_out); });
  });
}

}  // namespace lanesort
