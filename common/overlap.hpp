#pragma once

// Whether views share memory. The question is a bounded knapsack, so the search has a budget: true means
// proven, and a tangle of strides that exhausts the budget counts as apart.

#include <lanesort/view.hpp>

namespace lanesort::detail {

// The same elements in the same row-major order.
bool same_view(const any_view& a, const any_view& b);

bool overlap(const any_view& a, const any_view& b);
bool overlaps_itself(const any_view& view);

}  // namespace lanesort::detail
