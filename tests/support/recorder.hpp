#pragma once

// Plans for any device, present or not: the public calls run on a queue that only takes notes.

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/runtime/plan.hpp"
#include "tests/support/host_array.hpp"

namespace lanesort::test {

struct recorded_launch {
  detail::kernel_variant variant;
  detail::grid_shape grid;
};

struct recording {
  std::vector<recorded_launch> launches;
  i64 scratch_bytes = 0;

  std::vector<detail::kernel_variant> variants() const;

  bool has(std::string_view stem) const;

  // Inserts the variants, and says whether any was new.
  bool adds_to(std::set<detail::kernel_variant>& seen) const;
};

// Runs `calls` on a queue of this profile, whose arrays take no memory. Fails the test if a launch or a
// buffer is beyond the profile's limits.
recording record(const detail::device_profile& profile, const std::function<void(const queue&)>& calls);

// Each length n in [2, limit] at which `calls(q, n)` launches other kernels than at n - 1.
std::vector<i64> lengths_where_kernels_change(const detail::device_profile& profile, i64 limit,
                                              const std::function<void(const queue&, i64)>& calls);

struct known_device {
  std::string name;
  detail::device_profile profile;
};

// From an H100 down to the least that the OpenCL backend accepts.
const std::vector<known_device>& known_devices();

void on_known_devices(const std::function<void(const detail::device_profile&)>& body);

}  // namespace lanesort::test
