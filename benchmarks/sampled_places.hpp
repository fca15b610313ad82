#pragma once

// The places in a lane that the library's samplers may read. The public API does not say how large a sample
// is, so these are the places of every plausible size together. Each entry is twice a position, plus 1 if
// the second pass reads it, and no position occurs twice.

#include <cstdint>
#include <vector>

namespace lanesort::bench {

// The second pass's places hold if the first pass moves all other keys into one bucket, in their order.
std::vector<std::int64_t> sort_sample_places(std::int64_t length);

// Top-k may cut a lane into chunks, which it samples alike. These are the places of the first chunk, whatever
// its length: the launch waits for its slowest block.
std::vector<std::int64_t> top_k_sample_places(std::int64_t length);

// The same for the sample that brackets a quantile or a k-th value.
std::vector<std::int64_t> quantile_sample_places(std::int64_t length);

}  // namespace lanesort::bench
