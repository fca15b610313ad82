#pragma once

#include <lanesort/sort.hpp>

#include "kernels/order/key_order.h"

namespace lanesort::detail {

// How keys that compare equal but differ in their bits (the two zeros, the NaNs, true bytes) are ordered.
enum class ties {
  by_position,  // they share a word, so the key cannot be rebuilt from it
  by_bits       // each has a word of its own
};

// Throws on an unknown NaN order, and on a bit range that does not fit the type.
key_order make_key_order(dtype type, bool descending, nan_order nans, ties rule, const bit_range& bits = {});

// The bits of the number that comes last in a direction: an infinity, or the type's limit.
u64 last_key(dtype type, bool descending);

// The order of keys that already are words.
inline constexpr key_order order_of_words{0, ~u64{0}, ~u64{0}, 0, ORDER_INTEGERS, 0};

}  // namespace lanesort::detail
