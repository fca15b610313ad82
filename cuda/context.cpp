#include "cuda/context.hpp"

#include <cuda.h>
#include <dlfcn.h>

#include <map>
#include <mutex>

#include "common/failure.hpp"

namespace lanesort::detail {
namespace {

// The library must load on a machine without a driver, so it cannot link to one.
template <class Function>
Function* driver_function(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  void* found = library != nullptr ? dlsym(library, name) : nullptr;
  if (found == nullptr) fail(errc::device_failure, "NVIDIA's driver has no function ", name);
  return reinterpret_cast<Function*>(found);
}

struct driver_functions {
  decltype(&cuCtxGetCurrent) current = driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  decltype(&cuCtxGetDevice) current_device = driver_function<decltype(cuCtxGetDevice)>("cuCtxGetDevice");
  decltype(&cuCtxPushCurrent) push = driver_function<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent_v2");
  decltype(&cuCtxPopCurrent) pop = driver_function<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent_v2");
  decltype(&cuDeviceGet) device = driver_function<decltype(cuDeviceGet)>("cuDeviceGet");
  decltype(&cuDevicePrimaryCtxRetain) retain =
      driver_function<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain");
};

const driver_functions& driver() {
  static const driver_functions found;
  return found;
}

void check_driver(CUresult status, const char* action) {
  if (status == CUDA_SUCCESS) return;
  fail(status == CUDA_ERROR_OUT_OF_MEMORY ? errc::out_of_memory : errc::device_failure, "CUDA could not ",
       action, ": the driver's error is ", static_cast<int>(status));
}

// The context that CUDA's runtime uses for a device. It is kept until the process ends.
CUcontext primary_context(CUdevice device) {
  // Never destroyed, because an application's static arrays may outlive any static of ours.
  static auto& retained = *new std::map<CUdevice, CUcontext>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  CUcontext& context = retained[device];
  if (context == nullptr) check_driver(driver().retain(&context, device), "open the device");
  return context;
}

}  // namespace

// A context of the application's on the same device stays current, as its streams and memory belong to that.
current_device::current_device(int device) {
  CUdevice wanted = 0, current = 0;
  check_driver(driver().device(&wanted, device), "select the device");
  // Asking for the device of no context is an error, which compute-sanitizer would report.
  if (has_current_context() && driver().current_device(&current) == CUDA_SUCCESS && current == wanted) return;
  check_driver(driver().push(primary_context(wanted)), "select the device");
  pushed_ = true;
}

current_device::~current_device() {
  CUcontext ours = nullptr;
  if (pushed_) driver().pop(&ours);
}

bool has_current_context() {
  CUcontext context = nullptr;
  check_driver(driver().current(&context), "name the current context");
  return context != nullptr;
}

}  // namespace lanesort::detail
