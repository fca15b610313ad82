#pragma once

#include "common/elementwise/map.hpp"
#include "generated/copy_kernel.hpp"

namespace lanesort::detail {

inline constexpr map_kernel copy_kernel(copy_file, lean_map_occupancy);

inline map_operation copying(dtype to, dtype from) {
  return {{&copy_kernel, {0, 0, size_of(to), size_of(from)}}};
}
inline map_operation copying(dtype type) { return copying(type, type); }

// For non-empty views of one shape, and of one width unless 4-byte integers are extended with zeros to 8.
void plan_copy(plan& out, const any_view& source, const any_view& destination);

}  // namespace lanesort::detail
