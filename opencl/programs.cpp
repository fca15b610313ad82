#include "opencl/programs.hpp"

#include <algorithm>
#include <vector>

namespace lanesort::detail {
namespace {

built_program built(const compute::program& program, cl_device_id device, const std::string& options) {
  return {program, clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr)};
}

built_program from_binary(const compute::context& context, cl_device_id device, const std::string& binary,
                          const std::string& options) {
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  cl_program made = clCreateProgramWithBinary(context.get(), 1, &device, &size, &bytes, nullptr, nullptr);
  if (made == nullptr) return {.status = CL_INVALID_BINARY};
  return built(compute::program(made, false), device, options);
}

// Empty if the driver gives none. A program has a binary for each device of its context.
std::string binary_of(const compute::program& program, const compute::device& device) try {
  const std::vector<compute::device> devices = program.get_devices();
  const auto own = static_cast<std::size_t>(std::ranges::find(devices, device) - devices.begin());
  const auto sizes = program.get_info<std::vector<std::size_t>>(CL_PROGRAM_BINARY_SIZES);
  if (own >= sizes.size()) return {};
  std::string binary(sizes[own], 0);
  std::vector<char*> places(sizes.size());
  places[own] = binary.data();
  const cl_int status = clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, places.size() * sizeof(char*),
                                         places.data(), nullptr);
  return status == CL_SUCCESS ? binary : std::string();
} catch (const compute::opencl_error&) {
  return {};
}

}  // namespace

built_program build_program(const compute::context& context, const compute::device& device,
                            const std::string& source, const std::string& options, const disk_cache& saved) {
  const auto from_source = [&] {
    return built(compute::program::create_with_source(source, context), device.id(), options);
  };
  if (saved.is_off()) return from_source();

  const std::string key = describe(device.platform().version(), "\n", device.name(), "\n", device.version(),
                                   "\n", device.driver_version(), "\n", options, "\n", source);
  if (const std::optional<std::string> binary = saved.find(key)) {
    built_program loaded = from_binary(context, device.id(), *binary, options);
    if (loaded.status == CL_SUCCESS) return loaded;
  }
  built_program made = from_source();
  const std::string binary = made.status == CL_SUCCESS ? binary_of(made.program, device) : std::string();
  if (!binary.empty()) saved.save(key, binary);
  return made;
}

}  // namespace lanesort::detail
