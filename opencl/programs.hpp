#pragma once

#include <string>

#include "opencl/disk_cache.hpp"
#include "opencl/runtime.hpp"

namespace lanesort::detail {

struct built_program {
  compute::program program;
  cl_int status = CL_SUCCESS;  // of the build
};

// Builds a program for one device of a context. It comes from `saved` if it is there, and otherwise goes
// there.
built_program build_program(const compute::context& context, const compute::device& device,
                            const std::string& source, const std::string& options, const disk_cache& saved);

}  // namespace lanesort::detail
