#pragma once

// The shapes of the calls' outputs. The library checks an output against these, and a binding that makes the
// outputs itself asks them. They need no device. An error's message does not name the call.

#include <lanesort/detail/export.hpp>
#include <lanesort/dims.hpp>

#include <cstdint>

namespace lanesort::detail {

// The keys' shape, or a flat one for `all_axes`, where a sort takes any shape of that size.
LANESORT_API dims sorted_shape(const dims& keys, const axes& lane);

// The lowest of the lane's axes has extent k. The others have extent 1 if `keep_axes` is set, and are left
// out otherwise.
LANESORT_API dims top_k_shape(const dims& keys, std::int64_t k, const axes& lane, bool keep_axes);

LANESORT_API dims gathered_shape(const dims& source, const dims& indices, std::int64_t axis);

LANESORT_API dims searched_shape(const dims& sorted, const dims& queries);

LANESORT_API dims merged_shape(const dims& a, const dims& b, std::int64_t axis);

// Each reduced axis has extent 1 if `keep_axes` is set, and is left out otherwise.
LANESORT_API dims reduced_shape(const dims& x, const axes& reduced, bool keep_axes);

// The larger extent on each axis, or 0 if either is. The call itself refuses an input that does not broadcast
// or tile to it.
LANESORT_API dims broadcast_shape(const dims& a, const dims& b);

}  // namespace lanesort::detail
