#pragma once

// The shapes that the calls' outputs must have. An error's message does not name the call.

#include <lanesort/dims.hpp>

#include <cstdint>

namespace lanesort::detail {

// The lowest of the lane's axes has extent k. The others have extent 1 if `keep_axes` is set, and are left
// out otherwise.
dims top_k_shape(const dims& keys, std::int64_t k, const axes& lane, bool keep_axes);

dims gathered_shape(const dims& source, const dims& indices, std::int64_t axis);

dims searched_shape(const dims& sorted, const dims& queries);

dims merged_shape(const dims& a, const dims& b, std::int64_t axis);

// Each reduced axis has extent 1.
dims reduced_shape(const dims& x, const axes& reduced);

}  // namespace lanesort::detail
