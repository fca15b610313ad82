// Beside doctest's options:
//   --backend=cuda, --backend=opencl   runs on that backend's devices only
//   --gpus                             runs on GPUs only
// If that leaves no device the run is skipped, unless the list in LANESORT_REQUIRE names the backend.

#define DOCTEST_CONFIG_IMPLEMENT
#include "tests/support/targets.hpp"

#include <cstdlib>
#include <iostream>

namespace {

constexpr int skipped = 77;  // as CTest is told

bool is_required(const std::string& backend) {
  const char* required = std::getenv("LANESORT_REQUIRE");
  return required != nullptr && std::string(required).find(backend) != std::string::npos;
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<lanesort::device>& devices = lanesort::test::chosen_devices();
  std::string backend;
  bool gpus_only = false;
  for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc)) {
    if (argument.starts_with("--backend=")) backend = argument.substr(argument.find('=') + 1);
    gpus_only = gpus_only || argument == "--gpus";
  }

  std::erase_if(devices, [&](const lanesort::device& found) { return !found.id().starts_with(backend); });
  if (devices.empty()) {
    std::cerr << "found no " << backend << (backend.empty() ? "" : " ") << "device\n";
    return backend.empty() || is_required(backend) ? EXIT_FAILURE : skipped;
  }
  std::erase_if(devices, [&](const lanesort::device& found) { return gpus_only && !found.is_gpu(); });
  if (devices.empty()) {
    std::cerr << "found no GPU\n";
    return skipped;
  }
  return doctest::Context(argc, argv).run();
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return EXIT_FAILURE;
}
