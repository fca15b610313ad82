#include "opencl/device.hpp"

#include <algorithm>
#include <cstdlib>
#include <future>
#include <string_view>
#include <vector>

#include "opencl/sources.hpp"

namespace lanesort::detail {
namespace {

constexpr cl_device_info compute_capability_major_nv = 0x4000;

bool is_gpu(const compute::device& device) { return (device.type() & CL_DEVICE_TYPE_CPU) == 0; }

bool is_mesa(const compute::device& device) { return device.platform().name() == "rusticl"; }

// Both turn barriers into control flow for a CPU. PoCL can crash on the result, and llvmpipe takes many
// minutes.
bool has_fragile_barriers(const compute::device& device) {
  return device.platform().name() == "Portable Computing Language" || device.name().starts_with("llvmpipe");
}

// A missing driver is no error: it has no devices.
std::vector<compute::device> native_devices() {
  // Some loaders and drivers fail when two threads make their first call at once.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  check(clGetPlatformIDs(count, platforms.data(), nullptr), "list its platforms");
  std::vector<compute::device> found;
  for (cl_platform_id platform : platforms) {
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    for (const compute::device& device : compute::platform(platform).devices()) found.push_back(device);
  }
  return found;
}

// A sub-device is not listed, and gets index -1.
lanesort::device description_of(const compute::device& device) {
  const std::vector<compute::device> all = native_devices();
  const auto at = std::find(all.begin(), all.end(), device);
  return {backend::opencl, at == all.end() ? -1 : static_cast<int>(at - all.begin()), device.name(),
          is_gpu(device)};
}

// The major compute capability of an NVIDIA GPU that has the warp instructions of dialect.cl, else 0.
u32 nvidia_architecture(const compute::device& device) {
  const char* portable = std::getenv("LANESORT_OPENCL_PORTABLE");
  if (portable != nullptr && std::string_view(portable) == "1") return 0;
  if (!device.supports_extension("cl_nv_device_attribute_query")) return 0;
  const auto major = device.get_info<cl_uint>(compute_capability_major_nv);
  return major >= 7 ? major : 0;
}

device_profile profile_of(const compute::device& device, u32 nvidia) {
  const tuning_row gpu_row = nvidia == 9   ? tuning_row::hopper
                             : nvidia != 0 ? tuning_row::nvidia
                                           : tuning_row::gpu;
  const std::size_t first_dimension =
      device.get_info<std::vector<std::size_t>>(CL_DEVICE_MAX_WORK_ITEM_SIZES)[0];
  // Each work-item takes a word of `exchange`, which a small local memory needs for a tile.
  const std::size_t useful = device.local_memory_size() < 32768 ? 256 : 1024;
  const auto threads = static_cast<u32>(std::min({device.max_work_group_size(), first_dimension, useful}));
  constexpr u32 driver_reserve = 64;  // Drivers pad and align a kernel's local arrays.
  const auto local_bytes = static_cast<u32>(std::min<u64>(device.local_memory_size(), u64{1} << 18));
  return {.row = is_gpu(device) ? gpu_row : tuning_row::cpu,
          .max_threads = threads / WARP * WARP,
          .shared_bytes = local_bytes - exchange_bytes(nvidia != 0 ? 0 : threads) - driver_reserve,
          .compute_units = device.compute_units(),
          .max_allocation = static_cast<i64>(device.max_memory_alloc_size()),
          .has_double = device.supports_extension("cl_khr_fp64"),
          .has_subgroups = nvidia != 0,
          .specializes = is_gpu(device),
          .fast_double = nvidia != 0 && has_fast_double(device.name()),
          .has_forward_progress = nvidia != 0,
          .fragile_barriers = has_fragile_barriers(device),
          .has_serial_kernels = !is_gpu(device)};
}

// Finds the open device under a key, or makes it. The table holds no driver handle alive.
template <class Make>
std::shared_ptr<opencl_device> shared_device(cl_context context, cl_device_id device, Make make) {
  static std::mutex mutex;
  static std::map<std::pair<cl_context, cl_device_id>, std::weak_ptr<opencl_device>> opened;
  const std::lock_guard lock(mutex);
  std::erase_if(opened, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<opencl_device> found = opened[{context, device}].lock();
  if (!found) {
    found = make();
    opened[{context, device}] = found;
    opened[{found->context().get(), device}] = found;
  }
  return found;
}

}  // namespace

std::vector<device> opencl_devices() {
  return checked("list its devices", [] {
    std::vector<device> found;
    for (const compute::device& device : native_devices()) {
      found.emplace_back(backend::opencl, static_cast<int>(found.size()), device.name(), is_gpu(device));
    }
    return found;
  });
}

std::shared_ptr<opencl_device> opencl_device::open(int index) {
  const std::vector<compute::device> all = native_devices();
  require(index >= 0 && index < std::ssize(all), "there is no OpenCL device ", index, " among the ",
          all.size(), " present");
  const compute::device& device = all[static_cast<std::size_t>(index)];
  return shared_device(nullptr, device.id(),
                       [&] { return std::make_shared<opencl_device>(compute::context(device), device); });
}

std::shared_ptr<opencl_device> opencl_device::borrow(const compute::context& context,
                                                     const compute::device& device) {
  return shared_device(context.get(), device.id(),
                       [&] { return std::make_shared<opencl_device>(context, device); });
}

opencl_device::opencl_device(compute::context context, compute::device device)
    : context_(std::move(context)),
      device_(std::move(device)),
      description_(description_of(device_)),
      nvidia_(nvidia_architecture(device_)),
      profile_(profile_of(device_, nvidia_)) {
  if (profile_.max_threads == 0) {
    fail(errc::unsupported, device_.name(), " runs fewer than 32 work-items in a work-group");
  }
}

std::string opencl_device::build_options(const kernel_variant& variant) const {
  const kernel_source& source = *variant.source;
  const u32 exchange_words = exchange_bytes(profile_.has_subgroups ? 0 : profile_.max_threads) / 4;
  std::string options = describe("-cl-std=CL1.2 -w -DKERNEL_NAME=lanesort_", source.stem,
                                 " -DBUFFERS=", source.buffers, " -DEXCHANGE_SIZE=", exchange_words);
  options += describe(" -DHAS_SUBGROUPS=", profile_.has_subgroups, " -DHAS_PTX=", nvidia_ != 0,
                      " -DPTX_ARCHITECTURE=", nvidia_, " -DFRAGILE_BARRIERS=", profile_.fragile_barriers,
                      " -DFOR_GPU=", description_.is_gpu(), " -DFOR_MESA=", is_mesa(device_));
  for (const auto& [name, value] : variant.constants) {
    if (!name.empty()) options += describe(" -DSPECIALIZED_", name, "=", value);
  }
  for (std::size_t i = 0; i < max_parameters && source.parameters[i] != nullptr; ++i) {
    options += describe(" -D", source.parameters[i], "=", variant.values[i]);
  }
  if ((device_.get_info<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) &
       CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  }
  if (nvidia_ != 0)
    options += describe(" -cl-nv-maxrregcount=", source.occupancy_of(variant.values).registers());
  return options;
}

compute::program opencl_device::compiled(const kernel_variant& variant) const {
  std::string source = program_source(variant);
  if (is_mesa(device_)) source = with_volatile_members(source);
  compute::program program = compute::program::create_with_source(source, context_);
  cl_device_id device = device_.id();
  const cl_int status =
      clBuildProgram(program.get(), 1, &device, build_options(variant).c_str(), nullptr, nullptr);
  if (status != CL_SUCCESS) {
    const auto log = program.get_build_info<std::string>(CL_PROGRAM_BUILD_LOG, device_);
    require(variant.expression.empty() || status != CL_BUILD_PROGRAM_FAILURE, "the expression \"",
            variant.expression, "\" does not compile:\n", log);
    fail(errc::device_failure, "OpenCL could not build ", variant, ":\n", log);
  }
  return program;
}

// NVIDIA reports 256 for every kernel. What binds there is the register cap of the build options.
u32 opencl_device::max_threads(const kernel_variant& variant, const compute::kernel& kernel) const {
  if (nvidia_ != 0) return static_cast<u32>(variant.source->occupancy_of(variant.values).threads);
  return static_cast<u32>(kernel.get_work_group_info<std::size_t>(device_, CL_KERNEL_WORK_GROUP_SIZE));
}

// NVIDIA's driver turns one source at a time into PTX, but meanwhile assembles the others. Some other
// compilers are not safe on several threads.
void opencl_device::build(std::span<const kernel_variant> variants) {
  const std::lock_guard lock(mutex_);
  const bool overlaps = nvidia_ != 0 && variants.size() > 1;
  const std::launch policy = overlaps ? std::launch::async | std::launch::deferred : std::launch::deferred;
  std::map<kernel_variant, std::future<compute::program>> building;
  // A plan's last kernel is often its largest, and so should start first.
  for (auto next = variants.rbegin(); next != variants.rend(); ++next) {
    if (programs_.contains(*next) || building.contains(*next)) continue;
    building[*next] = std::async(policy, &opencl_device::compiled, this, *next);
  }
  for (auto& [variant, program] : building) {
    compute::program built = program.get();
    kernel_variant kept = variant;
    kept.expression = *expressions_.emplace(variant.expression).first;
    programs_.emplace(kept, std::move(built));
  }
}

const std::pair<const kernel_variant, compute::program>& opencl_device::program(
    const kernel_variant& variant) {
  build({&variant, 1});
  const std::lock_guard lock(mutex_);
  return *programs_.find(variant);
}

}  // namespace lanesort::detail
