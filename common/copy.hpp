#pragma once

#include "common/elementwise/map.hpp"

namespace lanesort::detail {

inline constexpr map_kernel copy_kernel("copy", {"WIDE", "TILED", "BYTES"}, map_occupancy);

inline map_operation copying(dtype type) { return {{&copy_kernel, {0, 0, size_of(type)}}}; }

// For non-empty views of one shape and width.
void plan_copy(plan& out, const any_view& source, const any_view& destination);

}  // namespace lanesort::detail
