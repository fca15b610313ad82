#include "tests/top_k_check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "tests/support/reference.hpp"

namespace lanesort::test {
namespace {

// Each lane's slots as the bytes of their key and payload, in an order that does not depend on the slots'.
std::vector<std::string> lane_contents(const host_array& keys, const host_array& payload, int axis) {
  const lane_map lanes(keys.shape(), axis);
  const auto bytes = [](const host_array& from, i64 at) {
    return std::string(reinterpret_cast<const char*>(from.data(at)),
                       static_cast<std::size_t>(size_of(from.type())));
  };
  std::vector<std::string> slots;
  for (i64 lane = 0; lane < lanes.count; ++lane) {
    for (i64 slot = 0; slot < lanes.length; ++slot) {
      slots.push_back(bytes(keys, lanes.position(lane, slot)) + bytes(payload, lanes.position(lane, slot)));
    }
    std::sort(slots.end() - lanes.length, slots.end());
  }
  return slots;
}

// Sets the elements whose index is -1.
host_array padded(host_array slots, const host_array& indices, const host_array& padding) {
  for (i64 i = 0; i < slots.size(); ++i) {
    if (indices.value(i) < 0) slots.copy_element(i, padding, 0);
  }
  return slots;
}

template <class Key>
host_array limit_of(bool least) {
  return {std::vector{least ? std::numeric_limits<Key>::min() : std::numeric_limits<Key>::max()}, {}};
}

// Whether the mask keeps each of the keys.
std::vector<bool> spread_mask(const host_array& mask, const dims& shape) {
  const dims own = dense_strides(mask.shape());
  dims strides = shape;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const int from = axis - (shape.size() - own.size());
    strides[axis] = from < 0 || mask.shape()[from] == 1 ? 0 : own[from];
  }
  std::vector<bool> kept;
  for_each_offset(shape, strides, [&](i64 /*index*/, i64 offset) { kept.push_back(mask.bits(offset) != 0); });
  return kept;
}

host_array missing_value(dtype type) {
  host_array value(type, {});
  std::fill(value.data(), value.data(1), type == dtype::boolean ? std::byte{0} : std::byte{0xFF});
  return value;
}

}  // namespace

host_array losing_key(dtype type, bool largest) {
#define LANESORT_LIMIT(name, Key) \
  if (type == dtype::name) return limit_of<Key>(largest);
  LANESORT_INTEGER_TYPES(LANESORT_LIMIT)
#undef LANESORT_LIMIT
  host_array key(type, {});
  key.set_value(0, type == dtype::boolean ? (largest ? 0 : 1) : (largest ? -HUGE_VAL : HUGE_VAL));
  return key;
}

host_array selected_keys(const host_array& keys, const host_array& indices, int axis, bool largest) {
  return padded(take_along(keys, indices, axis), indices, losing_key(keys.type(), largest));
}

host_array selected_values(const host_array& values, const host_array& indices, int axis) {
  return padded(take_along(values, indices, axis), indices, missing_value(values.type()));
}

// Leaving out the indices of the keys that do not count leaves the stable order of those that do.
host_array reference_top_k(const top_k_case& task) {
  const host_array order = reference_order(task.keys, {task.axis, task.largest, task.nans});
  host_array wanted = first_along(order, task.axis, task.k);
  if (!task.lengths && !task.valid) return wanted;
  const std::vector<bool> kept = task.valid ? spread_mask(*task.valid, order.shape()) : std::vector<bool>{};
  const lane_map whole(order.shape(), task.axis), slots(wanted.shape(), task.axis);
  for (i64 lane = 0; lane < whole.count; ++lane) {
    i64 slot = 0;
    for (i64 rank = 0; rank < whole.length && slot < task.k; ++rank) {
      const i64 at = whole.position(lane, rank);
      const auto index = static_cast<i64>(order.bits(at));
      if ((!task.lengths || index < task.lengths->value(lane)) &&
          (!task.valid || kept.begin()[whole.position(lane, index)])) {
        wanted.copy_element(slots.position(lane, slot++), order, at);
      }
    }
    while (slot < task.k) wanted.set_value(slots.position(lane, slot++), -1);
  }
  return wanted;
}

void check_top_k(const queue& q, const top_k_case& task) {
  INFO(name_of(task.keys.type()), " ", to_string(task.keys.shape()), ", k = ", task.k, " on axis ",
       task.axis);
  const host_array indices = reference_top_k(task);
  const host_array wanted_keys = selected_keys(task.keys, indices, task.axis, task.largest);
  random_source random(task.placement_seed.value_or(0));
  const auto place = [&](const dims& shape) {
    return task.placement_seed && !random.one_in(4) ? random_placement(shape, random)
                                                    : dense_placement(shape);
  };
  const guarded_view keys(q, task.keys, place(task.keys.shape()));
  const guarded_view keys_out(q, task.keys.type(), indices.shape(), place(indices.shape()));
  const guarded_view payload_out(q, task.payload, indices.shape(), place(indices.shape()));
  top_k_options options{task.axis, task.largest, task.sorted, task.nans};
  std::optional<guarded_view> lengths, valid;
  if (task.lengths) options.lengths = lengths.emplace(q, *task.lengths, place(task.lengths->shape())).view();
  if (task.valid) options.valid = valid.emplace(q, *task.valid, place(task.valid->shape())).view();

  host_array wanted_payload = indices;
  if (task.call == top_k_call::top_k_by_key) {
    const host_array values = make_data(task.payload, task.keys.shape(), distribution::uniform, 1);
    const guarded_view placed(q, values, place(values.shape()));
    top_k_by_key(q, keys.view(), placed.view(), keys_out.view(), payload_out.view(), options);
    wanted_payload = selected_values(values, indices, task.axis);
  } else {
    if (task.call == top_k_call::top_k) top_k(q, keys.view(), keys_out.view(), payload_out.view(), options);
    if (task.call == top_k_call::arg_top_k) arg_top_k(q, keys.view(), payload_out.view(), options);
    wanted_payload = indices.converted(task.payload);
  }

  const host_array payload = payload_out.read();
  const bool has_keys = task.call != top_k_call::arg_top_k;
  if (task.sorted) {
    check_same("payload", payload, wanted_payload);
    if (has_keys) check_same("keys", keys_out.read(), wanted_keys);
  } else {
    CHECK((lane_contents(has_keys ? keys_out.read() : payload, payload, task.axis) ==
           lane_contents(has_keys ? wanted_keys : wanted_payload, wanted_payload, task.axis)));
  }
  keys.check_untouched("keys");
}

}  // namespace lanesort::test
