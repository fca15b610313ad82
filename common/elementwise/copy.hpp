#pragma once

#include "common/elementwise/map.hpp"
#include "generated/copy_kernel.hpp"

namespace lanesort::detail {

// A copy has one input, so its narrow tiles of 8-byte elements fit fewer registers still.
inline constexpr map_kernel copy_kernel(copy_file, [](const parameter_values& values) {
  return values[0] == 0 && values[1] != 0 && values[2] == 8 ? occupancy{256, 8} : lean_map_occupancy(values);
});

inline map_operation copying(dtype to, dtype from) {
  return {{&copy_kernel, {0, 0, size_of(to), size_of(from)}}};
}
inline map_operation copying(dtype type) { return copying(type, type); }

// For non-empty views of one shape, and of one width unless 4-byte integers are extended with zeros to 8.
void plan_copy(plan& out, const any_view& source, const any_view& destination);

}  // namespace lanesort::detail
