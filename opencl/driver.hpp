#pragma once

// What a device's driver offers beyond OpenCL 1.2, and which of its faults the backend works round.

#include <string_view>

#include "kernels/base/integers.h"
#include "opencl/runtime.hpp"

namespace lanesort::detail {

enum class subgroup_extension { none, intel, khronos };

struct subgroup_use {
  subgroup_extension extension = subgroup_extension::none;
  u32 width = 0;  // that kernels demand, or 0 if the compiler chooses
};

// The defaults describe a GPU with plain OpenCL 1.2.
struct driver_traits {
  bool is_cpu = false;
  u32 nvidia = 0;  // the major compute capability where inline PTX is used, else 0
  subgroup_use subgroups;
  std::string_view language = "CL1.2";  // the version of OpenCL C
  bool rounds_division = false;         // correctly, if it is asked to
  bool is_mesa = false;
  bool is_llvmpipe = false;  // Mesa on a CPU
  bool fragile_barriers = false;
  u32 grid_dimension = 0;      // the dimension of a launch along which the blocks lie
  bool saves_programs = true;  // in our cache on disk

  // Whether a warp's operations are instructions.
  bool has_subgroups() const { return nvidia != 0 || subgroups.width == WARP; }
};

driver_traits traits_of(const compute::device& device);

}  // namespace lanesort::detail
