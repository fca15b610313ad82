#include "opencl/driver.hpp"

#include <cstdlib>
#include <string_view>

namespace lanesort::detail {
namespace {

constexpr cl_device_info compute_capability_major_nv = 0x4000;

bool is_nvidia(const compute::device& device) {
  return device.supports_extension("cl_nv_device_attribute_query");
}

// The warp instructions of ptx_subgroups.cl came with compute capability 7.
u32 nvidia_architecture(const compute::device& device) {
  if (is_asked_to_be_portable() || !is_nvidia(device)) return 0;
  const auto major = device.get_info<cl_uint>(compute_capability_major_nv);
  return major >= 7 ? major : 0;
}

// entry.cl reads its arguments through a generic pointer on AMD's GPUs, and OpenCL C 1.2 has none.
std::string_view language_of(const compute::device& device, bool is_cpu) {
  if (is_cpu || !device.supports_extension("cl_amd_device_attribute_query")) return "CL1.2";
  return device.get_info<std::string>(CL_DEVICE_OPENCL_C_VERSION).starts_with("OpenCL C 2.") ? "CL2.0"
                                                                                             : "CL1.2";
}

}  // namespace

bool is_asked_to_be_portable() {
  const char* value = std::getenv("LANESORT_OPENCL_PORTABLE");
  return value != nullptr && std::string_view(value) == "1";
}

driver_traits traits_of(const compute::device& device) {
  const bool is_cpu = (device.type() & CL_DEVICE_TYPE_CPU) != 0;
  const bool is_pocl = device.platform().name() == "Portable Computing Language";
  const bool is_mesa = device.platform().name() == "rusticl";
  const auto floats = device.get_info<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG);
  return {.is_cpu = is_cpu,
          .nvidia = nvidia_architecture(device),
          .language = language_of(device, is_cpu),
          .rounds_division = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
          .is_mesa = is_mesa,
          .is_llvmpipe = is_mesa && is_cpu,
          // Both turn barriers into control flow for a CPU. PoCL can crash on the result, and llvmpipe takes
          // many minutes.
          .fragile_barriers = is_pocl || (is_mesa && is_cpu),
          // PoCL loads a kernel anew whenever one of the first two dimensions of its grid grows. Before
          // version 6 it confuses those copies, and aborts if several queues run them at once.
          .grid_dimension = is_pocl && is_cpu ? 2U : 0U,
          // PoCL has a cache of its own, and would compile a kernel twice to hand out its binary.
          .saves_programs = !is_pocl};
}

}  // namespace lanesort::detail
