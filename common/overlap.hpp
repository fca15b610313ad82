#pragma once

// Whether views share memory. The question is a bounded knapsack, so the search has a budget. Slices of one
// dense array take a few steps for each axis.

#include <lanesort/view.hpp>

namespace lanesort::detail {

enum class overlap {
  none,
  undecided,  // the search ran out of steps
  proven
};

// The same elements in the same row-major order.
bool same_view(const any_view& a, const any_view& b);

overlap find_overlap(const any_view& a, const any_view& b);
overlap find_self_overlap(const any_view& view);

}  // namespace lanesort::detail
