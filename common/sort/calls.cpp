// The public sorts: each checks its operands and hands them to plan_sort.

#include <lanesort/sort.hpp>

#include "common/execute.hpp"
#include "common/failure.hpp"
#include "common/key_order.hpp"
#include "common/operands.hpp"
#include "common/sort/sort.hpp"

namespace lanesort {
namespace {

using namespace detail;

i64 checked_lane_length(const any_view& keys, const axes& chosen) {
  const axis_set lane = checked_axes(chosen, keys.rank());
  i64 length = 1;
  for (int axis = 0; axis < keys.rank(); ++axis) {
    if (lane[static_cast<std::size_t>(axis)]) length *= keys.shape()[axis];
  }
  return length;
}

void check_sort(const queue& q, const sort_views& views, const sort_options& options) {
  const input keys{"keys", views.keys};
  const input values{"values", views.values};
  const input keys_out{"keys_out", views.keys_out};
  const input payload{views.values != nullptr ? "values_out" : "indices_out", views.payload_out};

  check_is_key(keys);
  const i64 length = checked_lane_length(*views.keys, options.axis);
  make_key_order(views.keys->dtype(), options.descending, options.nans, ties::by_position, options.bits);
  require(options.algorithm >= sort_algorithm::automatic && options.algorithm <= sort_algorithm::radix,
          "the algorithm ", static_cast<int>(options.algorithm), " is unknown");

  for (const input& other : {values, keys_out, payload}) {
    if (other.view == nullptr) continue;
    if (!options.axis.all()) check_same_shape(keys, other);
    require(other.view->size() == views.keys->size(), other.name, " has shape ", other.view->shape(),
            ", but keys has ", views.keys->shape(), ", of another size");
  }
  if (views.keys_out != nullptr) check_same_type(keys, keys_out);
  if (views.values != nullptr) {
    check_same_type(values, payload);
  } else if (views.payload_out != nullptr) {
    check_indices(payload, length);
  }
  check_operands(
      q, {keys, values},
      {{keys_out.name, views.keys_out, {views.keys}}, {payload.name, views.payload_out, {views.values}}});
}

void run_sort(const char* call, const queue& q, const sort_views& views, const sort_options& options) {
  named(call, [&] {
    check_sort(q, views, options);
    if (!views.keys->empty()) execute(q, [&](plan& out) { plan_sort(out, views, options); });
  });
}

}  // namespace

void sort(const queue& q, const any_view& keys, const any_view& keys_out, const sort_options& options) {
  run_sort("sort", q, {&keys, nullptr, &keys_out, nullptr}, options);
}

void argsort(const queue& q, const any_view& keys, const any_view& indices_out, const sort_options& options) {
  run_sort("argsort", q, {&keys, nullptr, nullptr, &indices_out}, options);
}

void sort_with_indices(const queue& q, const any_view& keys, const any_view& keys_out,
                       const any_view& indices_out, const sort_options& options) {
  run_sort("sort_with_indices", q, {&keys, nullptr, &keys_out, &indices_out}, options);
}

void sort_by_key(const queue& q, const any_view& keys, const any_view& values, const any_view& keys_out,
                 const any_view& values_out, const sort_options& options) {
  run_sort("sort_by_key", q, {&keys, &values, &keys_out, &values_out}, options);
}

}  // namespace lanesort
