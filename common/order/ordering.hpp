#pragma once

// The sizes of kernels/thread/serial/ordering.h.

#include <algorithm>

#include "common/arithmetic.hpp"
#include "common/runtime/profile.hpp"
#include "kernels/thread/serial/ordering.h"

namespace lanesort::detail {

constexpr u32 word_bytes(u32 key_bytes) { return std::max(key_bytes, 4U); }

// The most words whose order a thread can find, if each has a slot of this size.
constexpr u32 most_ordered(const device_profile& device, u32 slot_bytes) {
  const u32 spare_bytes = device.shared_bytes - lay_out_ordering(0, slot_bytes).bytes;
  return std::min<u32>(spare_bytes / (slot_bytes + 2 * u32{sizeof(u16)}), MOST_ORDERED);
}

// How many of `count` lanes or tiles of this length a block takes: about `keys` keys, unless a core would
// then get too few blocks to even out the work.
constexpr u32 serial_batch(const device_profile& device, u64 count, u64 length, u32 keys) {
  constexpr u64 blocks_a_core = 4;
  return static_cast<u32>(
      std::max<u64>(std::min(keys / length, count / (blocks_a_core * device.compute_units)), 1));
}

}  // namespace lanesort::detail
