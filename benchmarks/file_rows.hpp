#pragma once

// The distribution "file:COLUMNS:PATH": rows of raw floats from a file, such as a model's logits.

#include "benchmarks/data.hpp"

namespace lanesort::bench {

inline bool names_file(const std::string& distribution) { return distribution.starts_with("file:"); }

// Lanes take the rows in turns, cut short or padded with their least value. Throws std::invalid_argument.
recipe recipe_from_file(const std::string& distribution, const data_request& wanted);

}  // namespace lanesort::bench
