#pragma once

// Finds the lengths at which the library changes its plan, from the scratch that `prepare` asks for.

#include <optional>

#include "benchmarks/cases.hpp"

namespace lanesort::bench {

// The lane length from `least` up to `most` after which the scratch for each element changes most, with dense
// operands; nothing if it never changes. The problem is a sort, a top-k or a sum, on an axis from 0 up.
std::optional<std::int64_t> last_length_before_step(const queue& q, const problem& task, std::int64_t least,
                                                    std::int64_t most);

}  // namespace lanesort::bench
