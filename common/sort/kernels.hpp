#pragma once

// The kernels of the sorts that compare or partition, and the sizes of their tiles.

#include "common/arithmetic.hpp"
#include "common/order/items.hpp"
#include "common/runtime/instantiate.hpp"
#include "common/runtime/kernel.hpp"
#include "common/runtime/profile.hpp"
#include "generated/bitonic_step_kernel.hpp"
#include "generated/bitonic_tile_kernel.hpp"
#include "generated/block_sort_kernel.hpp"
#include "generated/histogram_kernel.hpp"
#include "generated/list_chunks_kernel.hpp"
#include "generated/list_lanes_kernel.hpp"
#include "generated/network_sort_kernel.hpp"
#include "generated/oversize_merge_kernel.hpp"
#include "generated/oversize_radix_kernel.hpp"
#include "generated/rank_sort_kernel.hpp"
#include "generated/reorder_kernel.hpp"
#include "generated/sample_kernel.hpp"
#include "generated/scan_chunks_kernel.hpp"
#include "generated/serial_histogram_kernel.hpp"
#include "generated/serial_reorder_kernel.hpp"
#include "generated/split_runs_kernel.hpp"

namespace lanesort::detail {

// The keys that the sample sort takes; narrower ones are radix sorted.
using wide_key_widths = value_list<4, 8>;

// The items of a thread.
using network_items = value_list<4, 8, 12, 16, 18>;
inline constexpr int tile_items = 17;
inline constexpr int shallow_tile_items = 9;
using partition_items = value_list<8, 16>;
constexpr int reorder_items(int key_bytes, int value_bytes) { return key_bytes + value_bytes <= 8 ? 16 : 8; }

inline constexpr int oversize_radix_items = 8;

// Keys of 4 bytes alone leave registers for a longer tile, whose writes are longer too.
inline constexpr int deep_reorder_items = 24;

// The commonest small sorts also have a `reorder` of 8 items, whose blocks finish sooner.
constexpr bool has_shallow_reorder(int key_bytes, int value_bytes, bool stable) {
  return !stable || (key_bytes == 4 && value_bytes == 4);
}

inline constexpr kernel rank_sort_kernel(rank_sort_file);

inline constexpr kernel network_sort_kernel(network_sort_file, [](const parameter_values& values) {
  const u32 bytes = item_bytes(static_cast<u32>(values[0]), values[1] != 0) * static_cast<u32>(values[2]);
  return occupancy{256, bytes <= 80 ? 4 : bytes <= 160 ? 3 : 2};
});

inline constexpr kernel block_sort_kernel(block_sort_file, [](const parameter_values& values) {
  return occupancy{values[0] < 8 ? 1024 : values[1] != 0 ? 512 : 768, 1};
});

inline constexpr kernel sample_kernel(sample_file, [](const parameter_values&) { return occupancy{512, 1}; });
inline constexpr kernel oversize_merge_kernel(oversize_merge_file, [](const parameter_values& values) {
  return occupancy{values[0] < 8 ? 1024 : 768, 1};
});
inline constexpr kernel oversize_radix_kernel(oversize_radix_file);
inline constexpr kernel list_lanes_kernel(list_lanes_file);
inline constexpr kernel split_runs_kernel(split_runs_file, [](const parameter_values& values) {
  return occupancy{values[0] < 8 ? 1024 : 768, 1};
});
inline constexpr kernel histogram_kernel(histogram_file);
inline constexpr kernel list_chunks_kernel(list_chunks_file);
inline constexpr kernel scan_chunks_kernel(scan_chunks_file);
inline constexpr kernel reorder_kernel(reorder_file);
inline constexpr kernel serial_histogram_kernel(serial_histogram_file);
inline constexpr kernel serial_reorder_kernel(serial_reorder_file);
inline constexpr kernel bitonic_tile_kernel(bitonic_tile_file);
inline constexpr kernel bitonic_step_kernel(bitonic_step_file);

// The specialization constants of a kernel that runs once in a plan, with one of its own.
inline specializations constants_of(const sort_operands& operands, specialization own = {}) {
  return {{{"ORDER_KIND", static_cast<int>(operands.order.kind)},
           {"VALUE_BYTES", static_cast<int>(operands.value_bytes)},
           {"PAYLOAD_BYTES", static_cast<int>(operands.payload_bytes)},
           own}};
}

// Those of a kernel that runs in each pass, where more constants would make a program for each.
inline specializations constants_of(const key_order& order) {
  return {{{"ORDER_KIND", static_cast<int>(order.kind)}}};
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
