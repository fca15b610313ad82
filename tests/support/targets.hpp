#pragma once

// The queues that a test runs on.

#include <doctest/doctest.h>
#include <lanesort/lanesort.hpp>

#include <functional>
#include <string>
#include <vector>

#include "common/profile.hpp"

namespace lanesort::test {

struct target {
  queue q;
  std::string name;  // such as "opencl:0 as hopper"
  detail::device_profile profile;
};

// Runs `body` on each device, or on the one that LANESORT_DEVICE names, with the device's own tuning row.
void on_each_device(const std::function<void(const target&)>& body);

// The same with each of these rows imposed in turn, after the device's own.
void on_each_row(const std::vector<detail::tuning_row>& rows, const std::function<void(const target&)>& body);

// With the device's own row, the H100's, the default GPU's and the miniature one.
void on_each_row(const std::function<void(const target&)>& body);

// A fresh queue on the same device whose planners see this profile, held within the device's limits.
target with_profile(const target& base, detail::device_profile profile);

}  // namespace lanesort::test
