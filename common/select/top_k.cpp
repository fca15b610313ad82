// Chooses how to select.

#include "common/select/top_k.hpp"

#include "common/elementwise/copy.hpp"
#include "common/elementwise/extra_operand.hpp"
#include "common/layout/layout.hpp"
#include "common/layout/overlap.hpp"
#include "common/order/key_order.hpp"
#include "common/sort/sort.hpp"

namespace lanesort::detail {
namespace {

const dims* strides_if(const any_view* view) { return view != nullptr ? &view->strides() : nullptr; }

// The kernels read their inputs while they write, so in place they get a copy.
const any_view* apart_from(plan& out, const any_view* input, const any_view* output, any_view& copy) {
  if (input == nullptr || output == nullptr || !same_view(*input, *output)) return input;
  copy = out.scratch_view(input->dtype(), input->shape());
  plan_copy(out, *input, copy);
  return &copy;
}

}  // namespace

void plan_top_k(plan& out, top_k_operands given, const top_k_options& options) {
  const int axis = checked_axis(options.axis.list()[0], given.keys->rank());
  if (!options.lengths && given.payload_out->shape() == given.keys->shape()) {
    return plan_sort(out, {given.keys, given.values, given.keys_out, given.payload_out},
                     {axis, options.largest, options.nans});
  }

  const scratch_scope scope(out);
  any_view keys_copy, values_copy;
  given.keys = apart_from(out, given.keys, given.keys_out, keys_copy);
  given.values = apart_from(out, given.values, given.payload_out, values_copy);

  const axis_set lane = axis_set().set(static_cast<std::size_t>(axis));
  const operand_strides strides{strides_if(given.keys), strides_if(given.values), strides_if(given.keys_out),
                                strides_if(given.payload_out)};
  top_k_job job{
      .select = {.shape = collapse(given.keys->shape(), strides, lane),
                 .order =
                     make_key_order(given.keys->dtype(), options.largest, options.nans, ties::by_position),
                 .k = static_cast<u64>(given.payload_out->shape()[axis]),
                 .padding_key = last_key(given.keys->dtype(), options.largest),
                 .padding_byte = static_cast<u8>(given.payload_out->dtype() == dtype::boolean ? 0 : 0xFF),
                 .has_lengths = options.lengths.has_value(),
                 .has_keys_out = given.keys_out != nullptr,
                 .sorted = options.sorted,
                 .payload = static_cast<u8>(given.values != nullptr ? PAYLOAD_VALUES : PAYLOAD_POSITIONS),
                 .payload_bytes = static_cast<u8>(size_of(given.payload_out->dtype()))},
      .key_bytes = size_of(given.keys->dtype()),
      .keys = region_of(*given.keys),
      .values = region_if(given.values),
      .lengths = {},
      .keys_out = region_if(given.keys_out),
      .payload_out = region_of(*given.payload_out)};
  if (options.lengths) {
    const placed_operand lengths = plan_extra_operand(out, *given.keys, *options.lengths, lane);
    job.lengths = lengths.memory;
    job.select.lengths = lengths.strides;
  }

  if (suits_network(out.device, job)) {
    plan_top_k_network(out, job);
  } else if (suits_filter(out.device, job)) {
    plan_top_k_filter(out, job);
  } else {
    plan_top_k_radix(out, job);
  }
}

}  // namespace lanesort::detail
