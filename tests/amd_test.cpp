// Compiles every kernel for AMD's GPUs, which needs no device. scripts/amd.sh provides the compiler.

#if LANESORT_WITH_OPENCL

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <regex>

#include "opencl/sources.hpp"
#include "tests/support/operations.hpp"
#include "tests/support/recorder.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {
namespace {

using detail::describe;
using detail::kernel_variant;

// For each kernel, the first variant that a GPU's own row or the miniature one asks for.
std::vector<kernel_variant> one_variant_each(detail::device_profile profile) {
  std::vector<kernel_variant> variants;
  std::set<std::string_view> stems;
  profile.specializes = true;
  for (const detail::tuning_row row : {profile.row, detail::tuning_row::miniature}) {
    profile.row = row;
    for (const operation& each : all_operations()) {
      for (const i64 length : lengths_of_paths(profile, each)) {
        for (const kernel_variant& variant : plan_of(profile, each, length).variants()) {
          if (stems.insert(variant.source->stem).second) variants.push_back(variant);
        }
      }
    }
  }
  return variants;
}

// The compiler leaves the sources and the assembly in the working folder.
void check_private_memory(const std::string& architecture) {
  const char* compiler = std::getenv("LANESORT_AMD_COMPILER");
  REQUIRE(compiler != nullptr);
  const detail::device_profile& profile =
      std::ranges::find(known_devices(), "desktop GPU", &known_device::name)->profile;
  const detail::driver_traits driver{.language = "CL2.0", .rounds_division = true};
  for (const kernel_variant& variant : one_variant_each(profile)) {
    INFO(describe(variant));
    const std::string name = describe(variant.source->stem, ".", architecture);
    std::ofstream(name + ".cl") << program_source(driver, variant);
    const std::string command = describe(compiler, " -mcpu=", architecture, " -S ", name, ".cl -o ", name,
                                         ".s ", build_options(driver, variant, profile.max_threads));
    REQUIRE(std::system(command.c_str()) == 0);
    const std::string assembly = describe(std::ifstream(name + ".s").rdbuf());
    std::smatch bytes;
    REQUIRE(std::regex_search(assembly, bytes, std::regex(R"(\.private_segment_fixed_size: +(\d+))")));
    // The compiler may reserve up to 64 bytes that it never uses. draw_token keeps 24 bytes of a lane's rule
    // there, which it writes and reads once.
    CHECK(std::stoi(bytes[1]) <= 64);
    const bool is_used = std::regex_search(assembly, std::regex("\t(buffer|scratch)_(load|store)"));
    CHECK((!is_used || name.starts_with("draw_token.")));
  }
}

}  // namespace

TEST_SUITE("amd" * doctest::skip()) {
  TEST_CASE("amd: kernels keep their variables in registers on gfx90a") { check_private_memory("gfx90a"); }
  TEST_CASE("amd: kernels keep their variables in registers on gfx1100") { check_private_memory("gfx1100"); }
}

}  // namespace lanesort::test

#endif
