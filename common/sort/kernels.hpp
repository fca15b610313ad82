#pragma once

// The sort kernels, and the shared memory that each needs.

#include "common/arithmetic.hpp"
#include "common/instantiate.hpp"
#include "common/items.hpp"
#include "common/kernel.hpp"
#include "common/profile.hpp"
#include "kernels/bitonic.h"
#include "kernels/block_sort.h"
#include "kernels/network_sort.h"
#include "kernels/partition.h"

namespace lanesort::detail {

constexpr u32 item_bytes(const parameter_values& key_bytes_and_stable) {
  return item_bytes(static_cast<u32>(key_bytes_and_stable[0]), key_bytes_and_stable[1] != 0);
}

// The keys that the sample sort takes; narrower ones are radix sorted.
using wide_key_widths = value_list<4, 8>;

// The items of a thread.
using network_items = value_list<4, 8, 12, 16, 18>;
inline constexpr int tile_items = 17;
inline constexpr int shallow_tile_items = 9;
using partition_items = value_list<8, 16>;
constexpr int reorder_items(int key_bytes, int value_bytes) { return key_bytes + value_bytes <= 8 ? 16 : 8; }

// Keys of 4 bytes alone leave registers for a longer tile, whose writes are longer too.
inline constexpr int deep_reorder_items = 24;

// The commonest small sorts also have a `reorder` of 8 items, whose blocks finish sooner.
constexpr bool has_shallow_reorder(int key_bytes, int value_bytes, bool stable) {
  return !stable || (key_bytes == 4 && value_bytes == 4);
}

inline constexpr std::array<const char*, max_parameters> on_chip_names{"KEY_BYTES", "STABLE", "ITEMS",
                                                                       "AS_DOUBLE"};

inline constexpr kernel<network_sort_arguments, 4> network_sort_kernel(
    "network_sort", on_chip_names, [](const parameter_values& values) {
      const u32 bytes = item_bytes(values) * static_cast<u32>(values[2]);
      return occupancy{256, bytes <= 80 ? 4 : bytes <= 160 ? 3 : 2};
    });

inline constexpr kernel<block_sort_arguments, 7> block_sort_kernel(
    "block_sort", on_chip_names, [](const parameter_values& values) {
      return occupancy{values[0] < 8 ? 1024 : values[1] != 0 ? 512 : 768, 1};
    });

inline constexpr kernel<sample_arguments, 5> sample_kernel("sample", {"KEY_BYTES", "ITEMS"},
                                                           [](const parameter_values&) {
                                                             return occupancy{512, 1};
                                                           });
inline constexpr kernel<histogram_arguments, 6> histogram_kernel("histogram", {"KEY_BYTES", "ITEMS"});
inline constexpr kernel<scan_chunks_arguments, 3> scan_chunks_kernel("scan_chunks");
inline constexpr kernel<reorder_arguments, 10> reorder_kernel("reorder", {"KEY_BYTES", "VALUE_BYTES",
                                                                          "STABLE", "ITEMS"});
inline constexpr kernel<serial_histogram_arguments, 2> serial_histogram_kernel("serial_histogram",
                                                                               {"KEY_BYTES"});
inline constexpr kernel<serial_reorder_arguments, 6> serial_reorder_kernel("serial_reorder", {"KEY_BYTES"});
inline constexpr kernel<bitonic_tile_arguments, 5> bitonic_tile_kernel("bitonic_tile", {"KEY_BYTES"});
inline constexpr kernel<bitonic_step_arguments, 2> bitonic_step_kernel("bitonic_step", {"KEY_BYTES"});

// For a kernel that runs once in a plan.
inline launch_facts facts_of(const sort_operands& operands, int form = -1) {
  return {static_cast<int>(operands.order.kind), static_cast<int>(operands.value_bytes),
          static_cast<int>(operands.payload_bytes), form};
}

// For one that runs in each pass, where more facts would make a program for each.
inline launch_facts facts_of(const key_order& order) { return {.order_kind = static_cast<int>(order.kind)}; }

// For `sort_tile` in a block of this size, where each item's slot has this many bytes.
constexpr u32 tile_shared_bytes(u32 threads, u32 slot_bytes, u32 items = tile_items) {
  return threads * items * slot_bytes + 16;
}

struct tile_shape {
  u32 threads;
  u32 items;

  constexpr u32 capacity() const { return threads * items; }
};

constexpr tile_shape tile_of(u32 keys, u32 items) {
  return {round_up<u32>(divide_up(keys, items), WARP), items};
}

// The most threads, in whole warps and at least one, that stay within a limit and whose shared memory fits.
template <class SharedBytes>
constexpr u32 threads_that_fit(const device_profile& device, u32 limit, SharedBytes shared_bytes) {
  u32 threads = std::min(limit, device.max_threads) / WARP * WARP;
  while (threads > WARP && shared_bytes(threads) > device.shared_bytes) threads -= WARP;
  return threads;
}

}  // namespace lanesort::detail
