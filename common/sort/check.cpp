#include "common/elementwise/per_lane.hpp"
#include "common/failure.hpp"
#include "common/order/key_order.hpp"
#include "common/runtime/operands.hpp"
#include "common/sort/sort.hpp"

namespace lanesort::detail {

checked_call check_sort_call(const queue& q, const sort_views& views, const sort_options& options,
                             const any_view* offsets) {
  const input keys{"keys", views.keys};
  const input values{"values", views.values};
  const input keys_out{"keys_out", views.keys_out};
  const input payload{views.values != nullptr ? "values_out" : "indices_out", views.payload_out};

  check_is_key(keys);
  const axis_set lane = checked_axes(options.axis, views.keys->rank());
  const i64 length = lane_length(views.keys->shape(), lane);
  const any_view* lengths = options.lengths ? &*options.lengths : nullptr;
  if (lengths != nullptr) check_per_lane<i64>("lengths", *lengths, views.keys->shape(), lane);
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
  return checked_call(
      q, {keys, values, {"offsets", offsets}, {"lengths", lengths}},
      {{keys_out.name, views.keys_out, {views.keys}}, {payload.name, views.payload_out, {views.values}}});
}

}  // namespace lanesort::detail
