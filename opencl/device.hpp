#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "common/runtime/backend.hpp"
#include "opencl/disk_cache.hpp"
#include "opencl/driver.hpp"

namespace lanesort::detail {

// What all queues on one device of one context share: its limits and its programs. The last queue frees it.
class opencl_device {
 public:
  // In the library's own context for that device of `opencl_devices()`.
  static std::shared_ptr<opencl_device> open(int index);
  // In an application's context.
  static std::shared_ptr<opencl_device> borrow(const compute::context& context,
                                               const compute::device& device);

  opencl_device(compute::context context, compute::device device);

  const compute::context& context() const { return context_; }
  const compute::device& device() const { return device_; }
  const lanesort::device& description() const { return description_; }
  const driver_traits& driver() const { return driver_; }
  const device_profile& profile() const { return profile_; }

  // Builds those that are not built yet.
  void build(std::span<const kernel_variant> variants);

  // Builds on first use. The variant that comes back has its expression in the device's keeping.
  const std::pair<const kernel_variant, compute::program>& program(const kernel_variant& variant);

  // The largest work-group of a built kernel.
  u32 max_threads(const kernel_variant& variant, const compute::kernel& kernel) const;

 private:
  compute::program compiled(const kernel_variant& variant) const;
  compute::program from_source(const kernel_variant& variant, const std::string& source,
                               const std::string& options) const;
  std::optional<compute::program> from_binary(const std::string& binary, const std::string& options) const;
  std::string binary_of(const compute::program& program) const;

  compute::context context_;
  compute::device device_;
  lanesort::device description_;
  driver_traits driver_;
  device_profile profile_;
  disk_cache saved_;
  std::mutex mutex_;
  std::set<std::string> expressions_;
  std::map<kernel_variant, compute::program> programs_;
};

}  // namespace lanesort::detail
