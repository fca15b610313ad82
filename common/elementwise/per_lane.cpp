#include "common/elementwise/per_lane.hpp"

#include <bit>

#include "common/elementwise/extra_operand.hpp"
#include "common/failure.hpp"

namespace lanesort::detail {
namespace {

dims shape_of_lanes(dims keys, axis_set lane) {
  for (int axis = 0; axis < keys.size(); ++axis) {
    if (lane[static_cast<std::size_t>(axis)]) keys[axis] = 1;
  }
  return keys;
}

bool broadcasts_to(const dims& from, const dims& to) {
  const int added = to.size() - from.size();
  for (int axis = 0; added >= 0 && axis < from.size(); ++axis) {
    if (from[axis] != 1 && from[axis] != to[added + axis]) return false;
  }
  return added >= 0;
}

i64 bits_of(float number) { return std::bit_cast<u32>(number); }
i64 bits_of(i64 number) { return number; }

}  // namespace

template <class T>
void check_per_lane(const char* name, const per_lane<T>& operand, const dims& keys, axis_set lane) {
  const any_view* entries = operand.entries();
  if (entries == nullptr) return;
  const dtype type = entries->dtype();
  require(type == dtype_of<T> || (std::is_integral_v<T> && type == dtype::int32), name, " has type ", type,
          ", but must be ", std::is_integral_v<T> ? "int32 or int64" : "float32");
  const dims lanes = shape_of_lanes(keys, lane);
  require(broadcasts_to(entries->shape(), lanes), name, " has shape ", entries->shape(),
          ", but must broadcast to ", lanes, ", which has an entry for each lane");
}

template <class T>
placed_per_lane plan_per_lane(plan& out, const any_view& keys, const per_lane<T>& operand, axis_set lane) {
  const any_view* entries = operand.entries();
  if (entries == nullptr) return {{}, {.number = bits_of(operand.number())}};
  const placed_operand placed =
      plan_extra_operand(out, keys, entries->broadcast_to(shape_of_lanes(keys.shape(), lane)), lane);
  return {placed.memory,
          {.lane_stride = placed.strides.lane_stride,
           .entry_bytes = static_cast<u32>(size_of(entries->dtype()))}};
}

template void check_per_lane(const char*, const per_lane<float>&, const dims&, axis_set);
template void check_per_lane(const char*, const per_lane<i64>&, const dims&, axis_set);
template placed_per_lane plan_per_lane(plan&, const any_view&, const per_lane<float>&, axis_set);
template placed_per_lane plan_per_lane(plan&, const any_view&, const per_lane<i64>&, axis_set);

}  // namespace lanesort::detail
