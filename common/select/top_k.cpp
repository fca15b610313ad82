// Chooses how to select.

#include "common/select/top_k.hpp"

#include <cstdlib>

#include "common/elementwise/copy.hpp"
#include "common/elementwise/extra_operand.hpp"
#include "common/layout/layout.hpp"
#include "common/layout/overlap.hpp"
#include "common/order/key_order.hpp"
#include "common/select/kernels.hpp"
#include "common/select/tuning.hpp"
#include "common/sort/sort.hpp"

namespace lanesort::detail {
namespace {

const dims* strides_if(const any_view* view) { return view != nullptr ? &view->strides() : nullptr; }

// Whether the keys lie across so many lanes that a transposing copy takes less time than reading them one by
// one. The network reads such keys well, and a mask would still be read one by one.
bool is_worth_transposing(const device_profile& device, const any_view& keys, i64 k,
                          const top_k_options& options) {
  if (k <= most_kept || options.valid || runs_serially(device)) return false;
  const top_k_tuning& tuning = top_k_tunings[device.row];
  const layout alone = collapse(keys.shape(), {&keys.strides()}, checked_axes(options.axis, keys.rank()));
  return lanes_are_denser(alone, 0) && std::abs(alone.axis[0].stride[0]) >= tuning.transposed_stride &&
         (lane_length(alone) >= tuning.transposed_length || keys.size() >= tuning.transposed_keys);
}

// The filter and the radix select may read keys several times, and would fetch the gaps between them each
// time. That is slow for a large k, which leaves the reading to few blocks, and for many keys that each take
// a sector.
bool is_worth_packing(const device_profile& device, const any_view& keys, i64 k,
                      const top_k_options& options) {
  const top_k_tuning& tuning = top_k_tunings[device.row];
  // The network takes such keys for the smallest k, and reads them once.
  if (k <= 4 || runs_serially(device)) return false;
  const layout alone = collapse(keys.shape(), {&keys.strides()}, checked_axes(options.axis, keys.rank()));
  const i64 stride = std::abs(alone.axis[0].stride[0]);
  if (stride > 1 && k >= tuning.least_packed_k && lane_length(alone) >= tuning.least_packed_length)
    return true;
  return static_cast<u64>(stride * size_of(keys.dtype())) >= sector_bytes && !lanes_are_denser(alone, 0) &&
         lane_length(alone) > tuning.network_length && keys.size() >= tuning.transposed_keys;
}

// The kernels step along a lane with one stride, and read their inputs while they write. So an input gets a
// copy if the axes of its lane do not join, if it is its own output, or if the caller `wants_copy`.
const any_view* usable_input(plan& out, const any_view* input, const any_view* output, const axes& along,
                             bool wants_copy, any_view& copy) {
  if (input == nullptr) return input;
  const axis_set lane = checked_axes(along, input->rank());
  const bool joins = lane.count() == 1 || collapse(input->shape(), {&input->strides()}, lane).lane_rank == 1;
  if (joins && !wants_copy && (output == nullptr || !same_view(*input, *output))) return input;
  copy = staging_buffer(out, *input, input->dtype(), along);
  plan_copy(out, *input, copy);
  return &copy;
}

// An output's strides over the keys' shape, such that the lane's axes join into the one that holds the slots.
dims strides_over_keys(const any_view& output, const dims& keys, axis_set lane) {
  dims strides = keys;
  i64 step = output.strides()[lowest_axis(lane)];
  const bool keeps_axes = output.rank() == keys.size();
  for (int axis = keys.size() - 1, own = output.rank() - 1; axis >= 0; --axis) {
    const bool of_lane = lane[static_cast<std::size_t>(axis)],
               holds_none = of_lane && axis != lowest_axis(lane);
    strides[axis] = of_lane ? step : output.strides()[own];
    if (holds_none) step *= keys[axis];
    if (keeps_axes || !holds_none) --own;
  }
  return strides;
}

// A sort spends less on a key than the filter does on a result, and it shares a long lane among many blocks.
bool suits_sort(const device_profile& device, const top_k_operands& given, const top_k_options& options) {
  const axis_set lane = checked_axes(options.axis, given.keys->rank());
  if (options.lengths || options.valid || !options.sorted || lane.count() != 1) return false;
  const top_k_tuning& tuning = top_k_tunings[device.row];
  const i64 k = given.payload_out->shape()[lowest_axis(lane)];
  const i64 length = given.keys->shape()[lowest_axis(lane)], keys = given.keys->size();
  const int key_bytes = size_of(given.keys->dtype());
  if (k > most_kept && length <= tuning.longest_batch_sorted && keys >= tuning.least_batch_sorted) {
    return (key_bytes == 8 ? 3 : 4) * k >= length;
  }
  return (k >= tuning.least_sorted_k && 3 * k >= length) ||
         (k > tuning.most_ranked_k && keys * key_bytes <= tuning.most_sorted_bytes);
}

void plan_by_sort(plan& out, const top_k_operands& given, const top_k_options& options) {
  const scratch_scope scope(out);
  const int axis = lowest_axis(checked_axes(options.axis, given.keys->rank()));
  const bool narrows = given.values == nullptr && given.keys->shape()[axis] >> 31 == 0;
  const any_view payload =
      staging_buffer(out, *given.keys, narrows ? dtype::int32 : given.payload_out->dtype(), axis);
  const any_view keys =
      given.keys_out != nullptr ? staging_buffer(out, *given.keys, given.keys->dtype(), axis) : any_view();
  plan_sort(out, {given.keys, given.values, given.keys_out != nullptr ? &keys : nullptr, &payload},
            {axis, options.largest, options.nans});
  const i64 k = given.payload_out->shape()[axis];
  if (given.keys_out != nullptr) plan_copy(out, keys.slice(axis, 0, k), *given.keys_out);
  plan_copy(out, payload.slice(axis, 0, k), *given.payload_out);
}

}  // namespace

void plan_top_k(plan& out, top_k_operands given, const top_k_options& options) {
  if (!options.lengths && !options.valid && given.payload_out->shape() == given.keys->shape()) {
    return plan_sort(out, {given.keys, given.values, given.keys_out, given.payload_out},
                     {options.axis, options.largest, options.nans});
  }

  if (suits_sort(out.device, given, options)) return plan_by_sort(out, given, options);

  const scratch_scope scope(out);
  const axis_set lane = checked_axes(options.axis, given.keys->rank());
  const i64 k = given.payload_out->shape()[lowest_axis(lane)];
  any_view keys_copy, values_copy;
  const bool copies_keys = is_worth_transposing(out.device, *given.keys, k, options) ||
                           is_worth_packing(out.device, *given.keys, k, options);
  given.keys = usable_input(out, given.keys, given.keys_out, options.axis, copies_keys, keys_copy);
  given.values = usable_input(out, given.values, given.payload_out, options.axis, false, values_copy);

  const dims of_payload = strides_over_keys(*given.payload_out, given.keys->shape(), lane);
  const dims of_keys =
      given.keys_out != nullptr ? strides_over_keys(*given.keys_out, given.keys->shape(), lane) : of_payload;
  const operand_strides strides{strides_if(given.keys), strides_if(given.values), &of_keys, &of_payload};
  top_k_job job{
      .select = {.shape = collapse(given.keys->shape(), strides, lane),
                 .order =
                     make_key_order(given.keys->dtype(), options.largest, options.nans, ties::by_position),
                 .k = static_cast<u64>(k),
                 .padding_key = last_key(given.keys->dtype(), options.largest),
                 .padding_byte = static_cast<u8>(given.payload_out->dtype() == dtype::boolean ? 0 : 0xFF),
                 .has_lengths = options.lengths.has_value(),
                 .has_valid = options.valid.has_value(),
                 .has_keys_out = given.keys_out != nullptr,
                 .sorted = options.sorted,
                 .payload = static_cast<u8>(given.values != nullptr ? PAYLOAD_VALUES : PAYLOAD_POSITIONS),
                 .payload_bytes = static_cast<u8>(size_of(given.payload_out->dtype()))},
      .key_bytes = size_of(given.keys->dtype()),
      .keys = region_of(*given.keys),
      .values = region_if(given.values),
      .lengths = {},
      .valid = {},
      .keys_out = region_if(given.keys_out),
      .payload_out = region_of(*given.payload_out)};
  if (options.lengths) {
    const placed_operand lengths = plan_extra_operand(out, *given.keys, *options.lengths, lane);
    job.lengths = lengths.memory;
    job.select.lengths = lengths.strides;
  }
  if (options.valid) {
    const placed_operand valid =
        plan_extra_operand(out, *given.keys, options.valid->broadcast_to(given.keys->shape()), lane);
    job.valid = valid.memory;
    job.select.valid = valid.strides;
  }

  if (suits_serial_top_k(out.device, job)) {
    plan_serial_top_k(out, job);
  } else if (suits_network(out.device, job)) {
    plan_top_k_network(out, job);
  } else if (suits_filter(out.device, job)) {
    plan_top_k_filter(out, job);
  } else {
    plan_top_k_radix(out, job);
  }
}

}  // namespace lanesort::detail
