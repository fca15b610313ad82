#pragma once

// The queues that a test runs on.

#include <doctest/doctest.h>
#include <lanesort/lanesort.hpp>

#include <functional>
#include <string>
#include <vector>

#include "common/runtime/profile.hpp"

namespace lanesort::test {

struct target {
  queue q;
  std::string name;  // such as "opencl:0 as hopper"
  detail::device_profile profile;
};

// Every device, or the one that LANESORT_DEVICE names. `main` narrows the list by its options.
std::vector<device>& chosen_devices();

// Runs `body` on each chosen device, with the device's own tuning row.
void on_each_device(const std::function<void(const target&)>& body);

// The same on those of one backend.
void on_devices_of(backend chosen, const std::function<void(const target&)>& body);

// The same on those that are GPUs, for the suite "large".
void on_each_gpu(const std::function<void(const target&)>& body);

// The same on each device with each of these rows imposed in turn, after the device's own.
void on_each_row(const std::vector<detail::tuning_row>& rows, const std::function<void(const target&)>& body);

// With the device's own row, the H100's, the default GPU's and the miniature one.
void on_each_row(const std::function<void(const target&)>& body);

// With the miniature row alone.
void on_miniature_rows(const std::function<void(const target&)>& body);

// With the serial kernels at their miniature sizes and for three cores, on the devices that have them.
void on_serial_rows(const std::function<void(const target&)>& body);

// With the device's own row and the miniature one. On a CPU only the second takes a GPU's sorts and top-k.
void on_each_device_and_miniature(const std::function<void(const target&)>& body);

// As `on_each_row` on a GPU.
// On a CPU, where a kernel variant takes a second to compile, with the miniature row alone.
void on_affordable_rows(const std::function<void(const target&)>& body);

// With the miniature row and no specialization constants, so that few OpenCL programs serve all types.
void on_general_programs(const std::function<void(const target&)>& body);

// Every key type on a GPU, and on a CPU only these few, for the same reason.
std::vector<dtype> affordable_types(const target& on, const std::vector<dtype>& few);

// A fresh queue on the same device whose planners see this profile, held within the device's limits.
target with_profile(const target& base, detail::device_profile profile);

}  // namespace lanesort::test
