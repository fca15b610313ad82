#pragma once

// Offsets and masks for tests, and what the calls on them must give, in plain host code.

#include <algorithm>
#include <optional>
#include <utility>

#include "tests/support/guarded.hpp"

namespace lanesort::test {

using numbers = std::vector<i64>;

numbers offsets_of(const numbers& lengths, i64 first = 0);

// Calls `visit(begin, end)` for each segment that the offsets make of `size` keys.
template <class Visit>
void for_each_segment(const numbers& offsets, i64 size, Visit visit) {
  i64 begin = std::clamp<i64>(offsets[0], 0, size);
  for (std::size_t i = 1; i < offsets.size(); ++i) {
    const i64 end = std::clamp(offsets[i], begin, size);
    visit(std::exchange(begin, end), end);
  }
}

// Segments of one scale or of all, with runs of empty ones. They may leave out both ends of the keys, and a
// quarter of the lists have offsets that descend or lie outside the keys.
numbers random_offsets(random_source& random, i64 size, i64 most_segments);

numbers numbers_in(const host_array& offsets);

// Dense or not, by chance.
placement any_placement(const dims& shape, random_source& random);

// As int32 or int64, by chance.
guarded_view placed_offsets(const queue& q, const numbers& offsets, random_source& random);

// From none to all true, scattered or in runs. A true byte may have any value but 0.
host_array random_mask(random_source& random, const dims& shape);

// Checks exact results bit for bit, and float sums and means against the documented bound.
void check_reduced(const host_array& got, const host_array& x, const numbers& offsets, reduce_op op);

// The indices of a segmented top-k, as int64. A mask has the keys' shape.
host_array reference_segmented_top_k(const host_array& keys, const numbers& offsets, i64 k,
                                     const sort_options& order, const std::optional<host_array>& valid);

// Writes the kept rows over the start of `out`, and returns how many are kept.
i64 reference_compact(const host_array& x, const host_array& keep, host_array& out);

}  // namespace lanesort::test
