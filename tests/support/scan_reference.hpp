#pragma once

// What `gather`, `cumsum`, `searchsorted` and `merge` must give, by plain loops on the host.

#include <optional>

#include "tests/support/host_array.hpp"

namespace lanesort::test {

// `options.axis` counts from the front, and `shape` is the output's.
host_array reference_gather(const host_array& source, const host_array& indices, const dims& shape,
                            const gather_options& options);

// Integers must be exact, and floats within the bound of `sum`.
void check_running_sums(const host_array& x, const host_array& got, const cumsum_options& options = {});

// As int64, in the output's shape. `lengths` has the shape of `sorted` with extent 1 on the last axis.
host_array reference_places(const host_array& sorted, const host_array& queries, const dims& shape,
                            const searchsorted_options& options = {},
                            const std::optional<host_array>& lengths = {});

// Each lane of `a`, followed by that of `b`.
host_array joined_along(const host_array& a, const host_array& b, int axis);

// The stable sort of each lane.
host_array sorted_along(const host_array& keys, const sort_options& options = {});

}  // namespace lanesort::test
