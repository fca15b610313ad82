#pragma once

// Where the elements of an input lie in its memory.

#include <lanesort/lanesort.hpp>

#include <cstdint>
#include <string>

namespace lanesort::bench {

// Both count elements, and neither is negative, as PyTorch has no such strides. A stride of 0 broadcasts.
struct layout {
  dims strides;
  std::int64_t offset = 0;
};

// Such as "1x300" or "600x2+1". The parser throws std::invalid_argument.
std::string short_name(const layout& place);
layout parse_layout(const std::string& text);

// The elements of memory that an array needs, those before its offset included.
std::int64_t memory_size(const dims& shape, const layout& place);

}  // namespace lanesort::bench
