// The public order statistics: each checks its operands and hands them to its planner.

#include <array>
#include <bit>
#include <iomanip>

#include "common/elementwise/per_lane.hpp"
#include "common/failure.hpp"
#include "common/kth/kth.hpp"
#include "common/layout/output_shapes.hpp"
#include "common/order/key_order.hpp"
#include "common/runtime/execute.hpp"

namespace lanesort {
namespace detail {
namespace {

i64 checked_length(const any_view& keys, const axes& lane) {
  check_is_key({"keys", &keys});
  const i64 length = lane_length(keys.shape(), checked_axes(lane, keys.rank()));
  if (length > max_kth_length) {
    fail(errc::unsupported, "a lane has ", length, " keys, which is above the limit of ", max_kth_length);
  }
  return length;
}

void check_entries(const input& out, const any_view& keys, const axes& lane, i64 entries) {
  const dims wanted = entries_shape(keys.shape(), lane, entries);
  require(out.view->shape() == wanted, out.name, " has shape ", out.view->shape(), ", but for keys of shape ",
          keys.shape(), " it must have ", wanted);
}

void run_quantile(const queue& q, const any_view& keys, std::span<const double> quantiles,
                  const any_view& out, const quantile_options& options) {
  const i64 length = checked_length(keys, options.axis);
  require(options.method >= quantile_method::linear && options.method <= quantile_method::midpoint,
          "the method ", static_cast<int>(options.method), " is unknown");
  for (const double each : quantiles) {
    require(each >= 0 && each <= 1, "a quantile is ", std::setprecision(each > 1 && each < 1.001 ? 17 : 6),
            each, ", but must be from 0 to 1");
  }
  const dtype type = quantile_type(keys.dtype(), options.method);
  require(out.dtype() == type, "out has type ", out.dtype(), ", but by this method the quantiles of ",
          keys.dtype(), " are ", type);
  check_entries({"out", &out}, keys, options.axis, std::ssize(quantiles));
  require(length != 0 || is_float(type), "the lanes of keys, of shape ", keys.shape(), ", are empty, and ",
          type, " has no NaN");
  const checked_call checked(q, {{"keys", &keys}}, {{"out", &out}});
  if (!out.empty())
    execute(checked, [&](plan& steps) { plan_quantile(steps, keys, quantiles, out, options); });
}

}  // namespace

dims entries_shape(const dims& keys, const axes& lane, i64 entries) {
  dims shape = reduced_shape(keys, lane);
  if (shape.empty()) return entries == 1 ? shape : dims{entries};
  shape[std::countr_zero(checked_axes(lane, keys.size()).to_ulong())] = entries;
  return shape;
}

}  // namespace detail

using namespace detail;

void kth_value(const queue& q, const any_view& keys, const per_lane<std::int64_t>& k,
               const any_view& keys_out, const any_view& indices_out, const kth_value_options& options) {
  named("kth_value", [&] {
    const i64 length = checked_length(keys, options.axis);
    make_key_order(keys.dtype(), options.descending, options.nans, ties::by_position);
    require(length != 0, "the lanes of keys, of shape ", keys.shape(), ", are empty, so no k lies in them");
    require(k.entries() != nullptr || (k.number() >= 1 && k.number() <= length), "k is ", k.number(),
            ", but must be from 1 to ", length, ", the length of a lane");
    check_per_lane("k", k, keys.shape(), checked_axes(options.axis, keys.rank()));
    check_same_type({"keys", &keys}, {"keys_out", &keys_out});
    check_indices({"indices_out", &indices_out}, length);
    check_entries({"keys_out", &keys_out}, keys, options.axis, 1);
    check_entries({"indices_out", &indices_out}, keys, options.axis, 1);
    const checked_call checked(q, {{"keys", &keys}, {"k", k.entries()}},
                               {{"keys_out", &keys_out}, {"indices_out", &indices_out}});
    if (keys.empty()) return;
    execute(checked, [&](plan& steps) { plan_kth_value(steps, keys, k, keys_out, indices_out, options); });
  });
}

void quantile(const queue& q, const any_view& keys, const std::vector<double>& quantiles, const any_view& out,
              const quantile_options& options) {
  named("quantile", [&] { run_quantile(q, keys, quantiles, out, options); });
}

void median(const queue& q, const any_view& keys, const any_view& out, const quantile_options& options) {
  named("median", [&] { run_quantile(q, keys, std::array{0.5}, out, options); });
}

}  // namespace lanesort
