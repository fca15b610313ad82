#pragma once

// A planner is a pure function from a call's arguments and a device's profile to scratch and launches. It
// writes them to a `plan`, and runs twice a call: once to load kernels and size scratch, once to launch.

#include <lanesort/view.hpp>

#include <array>
#include <span>

#include "common/kernel.hpp"
#include "common/profile.hpp"

namespace lanesort::detail {

inline constexpr int max_scratch_pieces = 20;
inline constexpr i64 scratch_alignment = 256;

// An address on the device. A kernel gets a null pointer for `region{}`.
struct region {
  void* handle = nullptr;
  i64 offset = 0;  // in bytes

  explicit operator bool() const { return handle != nullptr; }
  region operator+(i64 bytes) const { return {handle, offset + bytes}; }
};

// Where a view's first element lies.
inline region region_of(const any_view& view) {
  return {view.memory().handle, view.memory().origin + view.offset() * size_of(view.dtype())};
}

struct grid_shape {
  u64 blocks;
  u32 threads;
  u32 shared_bytes = 0;
};

struct launch {
  kernel_variant variant;
  grid_shape grid;
  std::span<const std::byte> arguments;
  std::span<const region> buffers;
  bool follows_own_launch = false;  // not the first of its call
};

class plan {
 public:
  explicit plan(const device_profile& profile) : device(profile) {}
  virtual ~plan() = default;

  const device_profile device;

  // Uninitialised memory, aligned to `scratch_alignment`, until the call's last launch ends. 0 bytes give
  // null.
  virtual region scratch(i64 bytes) = 0;

  // From `place` to the next multiple of `alignment`, a power of two. For scratch it is the same in both
  // runs.
  i64 bytes_to_alignment(const region& place, i64 alignment) const {
    const i64 base = device.handles_are_addresses ? reinterpret_cast<std::intptr_t>(place.handle) : 0;
    return -(base + place.offset) & (alignment - 1);
  }

  template <class Arguments, std::size_t buffers>
  void add(const kernel<Arguments, buffers>& source, const parameter_values& values, const grid_shape& grid,
           const Arguments& arguments, const std::type_identity_t<std::array<region, buffers>>& regions,
           const launch_facts& facts = {}) {
    add_launch({{&source, values, device.builds_in_facts ? facts : launch_facts{}},
                grid,
                std::as_bytes(std::span(&arguments, 1)),
                regions});
  }

  virtual void add_launch(const launch& work) = 0;
};

}  // namespace lanesort::detail
