#pragma once

// Boost.Compute's wrappers, and its errors as ours.

#include <boost/compute/buffer.hpp>
#include <boost/compute/command_queue.hpp>
#include <boost/compute/context.hpp>
#include <boost/compute/device.hpp>
#include <boost/compute/kernel.hpp>
#include <boost/compute/platform.hpp>
#include <boost/compute/program.hpp>

#include "common/failure.hpp"

namespace lanesort::detail {

namespace compute = boost::compute;

inline void check(cl_int status, const char* action) {
  if (status == CL_SUCCESS) return;
  const bool no_memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY;
  fail(no_memory ? errc::out_of_memory : errc::device_failure, "OpenCL could not ", action, ": ",
       compute::opencl_error::to_string(status));
}

// Runs calls of Boost.Compute.
template <class Calls>
auto checked(const char* action, Calls calls) {
  try {
    return calls();
  } catch (const compute::opencl_error& failure) {
    check(failure.error_code(), action);
    throw;
  }
}

}  // namespace lanesort::detail
