#include <lanesort/device.hpp>

#include <algorithm>
#include <cstdlib>

#include "common/backend.hpp"
#include "common/failure.hpp"
#include "common/fork.hpp"

namespace lanesort {
namespace {

device device_with_id(const std::string& id) {
  std::string present;
  for (const device& candidate : devices()) {
    if (candidate.id() == id) return candidate;
    present += (present.empty() ? "" : ", ") + candidate.id();
  }
  detail::fail(errc::invalid_argument, "there is no device \"", id,
               "\"; present: ", present.empty() ? "none" : present);
}

}  // namespace

std::vector<device> devices() {
  detail::named("devices", detail::enter_driver);
  std::vector<device> found;
#if LANESORT_WITH_CUDA
  found = detail::cuda_devices();
#endif
#if LANESORT_WITH_OPENCL
  for (const device& other : detail::opencl_devices()) found.push_back(other);
#endif
  return found;
}

device find_device(const std::string& id) {
  return detail::named("find_device", [&] { return device_with_id(id); });
}

device default_device() {
  if (const char* id = std::getenv("LANESORT_DEVICE"); id != nullptr && *id != '\0') {
    return detail::named("default_device: LANESORT_DEVICE", [&] { return device_with_id(id); });
  }
  const std::vector<device> all = devices();
  if (all.empty()) {
    detail::fail(errc::unsupported,
                 "default_device: found no device; install a GPU driver, or PoCL for the CPU");
  }
  const auto gpu = std::find_if(all.begin(), all.end(), [](const device& d) { return d.is_gpu(); });
  return gpu != all.end() ? *gpu : all.front();
}

}  // namespace lanesort
