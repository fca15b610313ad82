#include "opencl/driver.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <vector>

namespace lanesort::detail {
namespace {

// OpenCL 1.2's headers have none of these.
constexpr cl_device_info compute_capability_major_nv = 0x4000;
constexpr cl_device_info subgroup_sizes_intel = 0x4108;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_portable() { return variable("LANESORT_OPENCL_PORTABLE") == "1"; }
bool is_nvidia(const compute::device& device) {
  return device.supports_extension("cl_nv_device_attribute_query");
}

// The warp instructions of ptx_subgroups.cl came with compute capability 7.
u32 nvidia_architecture(const compute::device& device) {
  if (is_portable() || !is_nvidia(device)) return 0;
  const auto major = device.get_info<cl_uint>(compute_capability_major_nv);
  return major >= 7 ? major : 0;
}

bool offers(const compute::device& device, const subgroup_use& use) {
  const bool is_intel = use.extension == subgroup_extension::intel;
  if (!device.supports_extension(is_intel ? "cl_intel_subgroups" : "cl_khr_subgroup_shuffle")) return false;
  if (use.width == 0) return true;
  if (!device.supports_extension("cl_intel_required_subgroup_size")) return false;
  const auto widths = device.get_info<std::vector<std::size_t>>(subgroup_sizes_intel);
  return std::ranges::count(widths, use.width) != 0;
}

// A CPU has no shuffles between its threads to gain from, so it uses sub-groups only when it is told to.
subgroup_use choose_subgroups(const compute::device& device, bool is_cpu) {
  const std::string_view asked = variable("LANESORT_OPENCL_SUBGROUPS");
  if (asked.empty() && (is_cpu || is_portable() || is_nvidia(device))) return {};
  for (const u32 width : {u32{WARP}, 0U, 8U, 16U, 64U}) {
    for (const auto& [name, extension] :
         {std::pair("khronos", subgroup_extension::khronos), std::pair("intel", subgroup_extension::intel)}) {
      const bool suits = asked.empty() || asked == (width == 0 ? name : describe(name, ":", width));
      if (suits && offers(device, {extension, width})) return {extension, width};
    }
  }
  require(asked.empty(), "LANESORT_OPENCL_SUBGROUPS is \"", asked, "\", which ", device.name(),
          " does not offer; it takes khronos or intel, alone or with :8, :16, :32 or :64");
  return {};
}

// The sub-groups of Khronos are no part of OpenCL C 1.2, nor is the generic pointer through which entry.cl
// reads its arguments on AMD's GPUs.
const char* language_of(const compute::device& device, bool is_cpu, const subgroup_use& subgroups) {
  if (subgroups.extension == subgroup_extension::khronos)
    return device.check_version(3, 0) ? "CL3.0" : "CL2.0";
  const bool is_amd = !is_cpu && device.supports_extension("cl_amd_device_attribute_query");
  const auto highest = device.get_info<std::string>(CL_DEVICE_OPENCL_C_VERSION);
  return is_amd && highest.starts_with("OpenCL C 2.") ? "CL2.0" : "CL1.2";
}

}  // namespace

driver_traits traits_of(const compute::device& device) {
  const bool is_cpu = (device.type() & CL_DEVICE_TYPE_CPU) != 0;
  const bool is_pocl = device.platform().name() == "Portable Computing Language";
  const bool is_mesa = device.platform().name() == "rusticl";
  const auto floats = device.get_info<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG);
  const subgroup_use subgroups = choose_subgroups(device, is_cpu);
  return {.is_cpu = is_cpu,
          .nvidia = nvidia_architecture(device),
          .subgroups = subgroups,
          .language = language_of(device, is_cpu, subgroups),
          .rounds_division = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
          .is_mesa = is_mesa,
          .is_llvmpipe = is_mesa && is_cpu,
          // Both turn barriers into control flow for a CPU. PoCL can crash on the result, and llvmpipe takes
          // many minutes.
          .fragile_barriers = is_pocl || (is_mesa && is_cpu),
          // PoCL loads a kernel anew whenever one of the first two dimensions of its grid grows. Before
          // version 6 it confuses those copies, and aborts if several queues run them at once.
          .grid_dimension = is_pocl && is_cpu ? 2U : 0U,
          // These two have caches of their own. PoCL would compile a kernel twice to hand out its binary, and
          // NVIDIA's binary is PTX, which it has to compile again.
          .saves_programs = !is_pocl && !is_nvidia(device)};
}

}  // namespace lanesort::detail
